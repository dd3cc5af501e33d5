//! JavaScript's imports, and its exports, which a program on its own can do without.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{CompareOp, Expr, ExprKind, Span, Stmt, StmtKind};
use crate::read::tree::{child, field, first_part, keyword, parts, visit};
use crate::read::{Read, unsupported};

impl Reader<'_> {
    pub(super) fn import(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        let source = self.expr(field(node, "source")?)?;
        let (ExprKind::Text(module), Some(clause)) = (&source.kind, child(node, "import_clause"))
        else {
            return Ok(vec![unsupported::MODULE_FORM.stmt(keyword(node), whole)]);
        };
        let module = module_name(module);
        let mut block = Vec::new();
        for part in parts(clause) {
            if part.kind() != "named_imports" {
                let name = first_part(part).unwrap_or(part);
                block.push(import(self.cx.source(name), module, whole));
                continue;
            }
            for specifier in parts(part) {
                let member = field(specifier, "name")?;
                let name = specifier.child_by_field_name("alias").unwrap_or(member);
                let path = match self.cx.source(member).trim_matches(['"', '\'']) {
                    "default" => module.into(),
                    member => format!("{module}.{member}"),
                };
                block.push(import(self.cx.source(name), &path, whole));
            }
        }
        Ok(block)
    }

    pub(super) fn export(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        if let Some(declaration) = node.child_by_field_name("declaration") {
            return self.statement(declaration, whole);
        }
        if node.child_by_field_name("source").is_some() {
            return Ok(vec![unsupported::MODULE_FORM.stmt(keyword(node), whole)]);
        }
        match node.child_by_field_name("value") {
            Some(value) => self.exported(value, whole),
            None => Ok(Vec::new()),
        }
    }

    /// The value that an expression assigns to `module.exports` or to a member of it.
    pub(super) fn exported_value<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        if node.kind() != "assignment_expression" {
            return None;
        }
        let target = self.cx.source(node.child_by_field_name("left")?);
        let path: Vec<&str> = target.split('.').collect();
        match path[..] {
            ["module", "exports"] | ["module", "exports", _] | ["exports", _] => {
                node.child_by_field_name("right")
            }
            _ => None,
        }
    }

    /// What is left of exporting a value: computing it, if that could do anything.
    pub(super) fn exported(&mut self, value: Node, whole: Span) -> Read<Vec<Stmt>> {
        // Only what stands outside functions runs.
        let mut function_end = 0;
        let mut has_effect = false;
        visit(value, |node| match node.kind() {
            _ if node.start_byte() < function_end => {}
            "function_expression" | "arrow_function" | "method_definition" => {
                function_end = node.end_byte()
            }
            kind => has_effect |= kind.ends_with("_expression") && kind != "member_expression",
        });
        if !has_effect {
            return Ok(Vec::new());
        }
        self.effects(value, whole)
    }
}

/// The imports that a declaration makes, if its value is `require("m")` or a member of that.
pub fn required(target: &Expr, value: &Expr, whole: Span) -> Option<Vec<Stmt>> {
    let mut block = Vec::new();
    push_imports(target, &required_path(value)?, whole, &mut block)?;
    Some(block)
}

fn required_path(value: &Expr) -> Option<String> {
    match &value.kind {
        ExprKind::Attribute(object, member) => Some(format!("{}.{member}", required_path(object)?)),
        ExprKind::Call(call) if is_name(&call.callee, "require") => {
            match &call.args.first()?.kind {
                ExprKind::Text(module) => Some(module_name(module).into()),
                _ => None,
            }
        }
        _ => None,
    }
}

fn push_imports(target: &Expr, path: &str, whole: Span, block: &mut Vec<Stmt>) -> Option<()> {
    match &target.kind {
        ExprKind::Name(name) => block.push(import(name, path, whole)),
        ExprKind::Dict(entries) => {
            for (key, inner) in entries {
                let ExprKind::Text(member) = &key.as_ref()?.kind else {
                    return None;
                };
                push_imports(inner, &format!("{path}.{member}"), whole, block)?;
            }
        }
        _ => return None,
    }
    Some(())
}

/// `require.main === module`
pub fn is_main_guard(test: &Expr) -> bool {
    let ExprKind::Compare(left, links) = &test.kind else {
        return false;
    };
    match (&left.kind, links.as_slice()) {
        (ExprKind::Attribute(object, member), [(CompareOp::Eq | CompareOp::LooseEq, right)]) => {
            is_name(object, "require") && &**member == "main" && is_name(right, "module")
        }
        _ => false,
    }
}

fn is_name(expr: &Expr, wanted: &str) -> bool {
    matches!(&expr.kind, ExprKind::Name(name) if &**name == wanted)
}

fn module_name(written: &str) -> &str {
    written.strip_prefix("node:").unwrap_or(written)
}

fn import(name: &str, path: &str, whole: Span) -> Stmt {
    let (name, path) = (name.into(), path.into());
    StmtKind::Import { name, path }.at(whole)
}
