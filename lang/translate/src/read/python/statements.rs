//! Python's blocks and statements.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{CompareOp, Expr, ExprKind, Stmt, StmtKind};
use crate::read::forms::{self, Branch};
use crate::read::tree::{
    child, field, fields, first_part, keyword, parts, span, without_parentheses,
};
use crate::read::{Read, unsupported};

impl Reader<'_> {
    /// The statements of a block, with the comments from the offset `from` on.
    pub(super) fn statements(&mut self, node: Node, from: usize) -> Read<Vec<Stmt>> {
        let mut block = Vec::new();
        for statement in parts(node) {
            let mut read = Vec::new();
            if self.cx.descend(1) {
                read = self.statement(statement)?;
                self.cx.ascend(1);
            } else {
                read.push(unsupported::TOO_DEEP.stmt(keyword(statement), span(statement)));
            }
            self.cx
                .comments
                .take_through(from..statement.end_byte(), &mut block);
            block.append(&mut read);
        }
        Ok(block)
    }

    /// The block of a statement or a clause. Its comments start at `from`, or else after the colon.
    pub(super) fn body(&mut self, owner: Node, from: Option<usize>) -> Read<Vec<Stmt>> {
        let colon = child(owner, ":").ok_or(span(owner))?;
        let node = child(owner, "block").ok_or(span(owner))?;
        let mut block = self.statements(node, from.unwrap_or(colon.end_byte()))?;

        // Of the comments up to the next token, those that are indented under the owner are its own.
        let end = node.end_byte();
        if self.cx.comments.first_in(end..usize::MAX).is_some() {
            let next_token = self.plain.len() - self.plain[end..].trim_ascii_start().len();
            let owner_indent = self.indent_before(owner.start_byte());
            while let Some(comment) = self.cx.comments.first_in(end..next_token) {
                if self.indent_before(comment.start) <= owner_indent {
                    break;
                }
                self.cx.comments.take(comment, &mut block);
            }
        }
        Ok(block)
    }

    fn indent_before(&self, at: usize) -> usize {
        let before = self.cx.text.as_bytes()[..at].iter().rev();
        let widths = before.map_while(|byte| match byte {
            b' ' => Some(1),
            b'\t' => Some(8),
            _ => None,
        });
        widths.sum()
    }

    fn statement(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let whole = span(node);
        let refuse =
            |construct: unsupported::Construct| Ok(vec![construct.stmt(keyword(node), whole)]);
        let jumps = self.cx.jumps;
        let kind = match node.kind() {
            "pass_statement" | "future_import_statement" => return Ok(Vec::new()),
            "expression_statement" => return self.expression_statement(node),
            "if_statement" => return self.if_statement(node),
            "match_statement" => return self.match_statement(node),
            "import_statement" | "import_from_statement" => return self.import(node),
            "delete_statement" => return self.delete(node),
            "global_statement" | "nonlocal_statement" => return Ok(self.outer_names(node)),
            "function_definition" | "class_definition" | "decorated_definition" => {
                return Ok(vec![self.definition(node)?]);
            }
            "for_statement" | "with_statement" if child(node, "async").is_some() => {
                return refuse(unsupported::ASYNC);
            }
            "try_statement" => match self.attempt(node)? {
                Ok(branch) => return Ok(vec![branch]),
                Err(construct) => return refuse(construct),
            },
            "with_statement" => return refuse(unsupported::WITH),
            "type_alias_statement" => return refuse(unsupported::TYPE_ALIAS),
            "raise_statement" => match self.raised_message(node)? {
                Some(message) => StmtKind::Raise(message),
                None => return refuse(unsupported::RERAISE),
            },
            "for_statement" | "while_statement" => self.loop_statement(node)?,
            "break_statement" if jumps.can_break => StmtKind::Break,
            "continue_statement" if jumps.can_continue => StmtKind::Continue,
            "return_statement" if jumps.can_return => {
                let value = parts(node).pop();
                StmtKind::Return(value.map(|value| self.expr(value)).transpose()?)
            }
            "assert_statement" => {
                let (test, message) = match parts(node)[..] {
                    [test] => (self.expr(test)?, None),
                    [test, message] => (self.expr(test)?, Some(self.expr(message)?)),
                    _ => return Err(whole),
                };
                StmtKind::Assert { test, message }
            }
            _ => return Err(keyword(node)),
        };
        Ok(vec![kind.at(whole)])
    }

    fn expression_statement(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let whole = span(node);
        if child(node, ",").is_some() {
            let tuple = ExprKind::Tuple(self.elements(parts(node))?);
            return Ok(vec![StmtKind::Expr(tuple.at(whole)).at(whole)]);
        }
        let inner = first_part(node)?;
        if let Some(lines) = self.docstring(inner)? {
            return Ok(lines);
        }
        let kind = match inner.kind() {
            "ellipsis" => return Ok(Vec::new()),
            "assignment" => return self.assignment(inner),
            "augmented_assignment" => self.update(inner)?,
            _ => StmtKind::Expr(self.unnamed(inner)?),
        };
        Ok(vec![kind.at(whole)])
    }

    fn if_statement(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let test = self.expr(field(node, "condition")?)?;
        if is_main_guard(&test) {
            return self.body(node, None);
        }
        let clauses = fields(node, "alternative");
        if !self.cx.descend(clauses.len()) {
            return Ok(vec![unsupported::TOO_DEEP.stmt(keyword(node), span(node))]);
        }
        let mut branches = vec![Branch {
            start: span(node).start,
            before: Vec::new(),
            test: Some(test),
            body: self.body(node, None)?,
        }];
        let mut from = field(node, "consequence")?.end_byte();
        for &clause in &clauses {
            let test = clause.child_by_field_name("condition");
            branches.push(Branch {
                start: span(clause).start,
                before: Vec::new(),
                test: test.map(|test| self.expr(test)).transpose()?,
                body: self.body(clause, Some(from))?,
            });
            from = clause.end_byte();
        }
        self.cx.ascend(clauses.len());
        Ok(forms::if_chain(branches, span(node).end))
    }

    fn loop_statement(&mut self, node: Node) -> Read<StmtKind> {
        let outer = self.cx.jumps;
        self.cx.jumps = outer.in_loop();
        let body = self.body(node, None)?;
        self.cx.jumps = outer;
        let otherwise = match node.child_by_field_name("alternative") {
            Some(clause) => self.body(clause, Some(field(node, "body")?.end_byte()))?,
            None => Vec::new(),
        };
        if node.kind() == "while_statement" {
            return Ok(StmtKind::While {
                test: self.expr(field(node, "condition")?)?,
                body,
                step: Vec::new(),
                otherwise,
            });
        }
        Ok(StmtKind::For {
            scope: None,
            target: self.target(field(node, "left")?)?,
            iterable: self.expr(field(node, "right")?)?,
            body,
            otherwise,
        })
    }

    /// The message of an exception that is made where it is raised.
    fn raised_message(&mut self, node: Node) -> Read<Option<Expr>> {
        let Some(&exception) = parts(node).first() else {
            return Ok(None);
        };
        if exception.kind() == "expression_list" {
            return Err(span(exception));
        }
        let (class, mut args) = match self.expr(exception)? {
            Expr {
                kind: ExprKind::Call(call),
                ..
            } => (call.callee, call.args),
            class => (class, Vec::new()),
        };
        let (ExprKind::Name(name) | ExprKind::Attribute(_, name)) = &class.kind else {
            return Ok(None);
        };
        if !name.starts_with(char::is_uppercase) {
            return Ok(None);
        }
        if args.len() == 1 && !matches!(args[0].kind, ExprKind::Spread(_)) {
            return Ok(args.pop());
        }
        Ok(Some(ExprKind::Text(name.to_string()).at(class.span)))
    }

    fn delete(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let mut block = Vec::new();
        let mut pending = vec![self.target(without_parentheses(first_part(node)?)?)?];
        while let Some(target) = pending.pop() {
            match target.kind {
                ExprKind::List(items) | ExprKind::Tuple(items) => {
                    pending.extend(items.into_iter().rev())
                }
                ExprKind::Spread(_) => return Err(target.span),
                _ => block.push(StmtKind::Delete(target).at(span(node))),
            }
        }
        Ok(block)
    }

    fn outer_names(&self, node: Node) -> Vec<Stmt> {
        let declare = match node.kind() {
            "global_statement" => StmtKind::Global,
            _ => StmtKind::Nonlocal,
        };
        let names = parts(node).into_iter().map(|name| self.cx.name(name));
        names.map(|name| declare(name).at(span(node))).collect()
    }

    fn import(&self, node: Node) -> Read<Vec<Stmt>> {
        if self.cx.source(node).ends_with(',') {
            return Err(span(node));
        }
        let import = |name: &str, path: &str| {
            let (name, path) = (name.into(), path.into());
            StmtKind::Import { name, path }.at(span(node))
        };
        let dotted = |name: Node| {
            let words: Vec<&str> = parts(name)
                .iter()
                .map(|word| self.cx.source(*word))
                .collect();
            words.join(".")
        };
        let mut block = Vec::new();
        let module = node.child_by_field_name("module_name");
        if let Some(module) = module {
            if module.kind() == "relative_import" {
                return Ok(vec![
                    unsupported::RELATIVE_IMPORT.stmt(span(module), span(node)),
                ]);
            }
            if child(node, "wildcard_import").is_some() {
                block.push(import("*", &dotted(module)));
            }
        }
        for item in fields(node, "name") {
            let written = item.child_by_field_name("name").unwrap_or(item);
            let first_word = self.cx.source(first_part(written)?);
            let alias = item.child_by_field_name("alias");
            let path = match module {
                Some(_) if written.named_child_count() > 1 => return Err(span(written)),
                Some(module) => format!("{}.{first_word}", dotted(module)),
                None if alias.is_some() => dotted(written),
                // `import os.path` binds `os`.
                None => first_word.into(),
            };
            block.push(import(
                alias.map_or(first_word, |alias| self.cx.source(alias)),
                &path,
            ));
        }
        Ok(block)
    }
}

fn is_main_guard(test: &Expr) -> bool {
    let ExprKind::Compare(left, links) = &test.kind else {
        return false;
    };
    let [(CompareOp::Eq, right)] = links.as_slice() else {
        return false;
    };
    match (&left.kind, &right.kind) {
        (ExprKind::Name(name), ExprKind::Text(text))
        | (ExprKind::Text(text), ExprKind::Name(name)) => {
            &**name == "__name__" && text == "__main__"
        }
        _ => false,
    }
}
