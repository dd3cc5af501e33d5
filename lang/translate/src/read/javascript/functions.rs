//! JavaScript's functions, arrows and methods.

use std::mem;

use tree_sitter::Node;

use super::Reader;
use super::operators::operator;
use crate::ast::{ExprKind, Function, Param, Span, Stmt, StmtKind};
use crate::read::Read;
use crate::read::context::Jumps;
use crate::read::tree::{field, parts, span, tokens, visit};
use crate::read::unsupported::{self, Construct};

impl Reader<'_> {
    pub(super) fn function_declaration(&mut self, node: Node, whole: Span) -> Read<Stmt> {
        if let Some((construct, mark)) = unsupported_mark(node) {
            return Ok(construct.stmt(mark, whole));
        }
        let name = field(node, "name")?;
        let function = Function {
            name: Some(self.cx.name(name)),
            span: span(name),
            ..self.function(node)?
        };
        Ok(StmtKind::Function(Box::new(function)).at(whole))
    }

    /// `constant` is the name of the `const` that the function is the value of.
    pub(super) fn lambda(&mut self, node: Node, constant: Option<&str>) -> Read<ExprKind> {
        if let Some((construct, mark)) = unsupported_mark(node) {
            return Ok(construct.expr(mark));
        }
        if node.kind() == "function_expression"
            && let Some(name) = node.child_by_field_name("name")
            && constant != Some(self.cx.source(name))
            && self.mentions(node, name)
        {
            return Ok(unsupported::OWN_NAME.expr(span(name)));
        }
        Ok(ExprKind::Lambda(Box::new(self.function(node)?)))
    }

    fn mentions(&self, function: Node, name: Node) -> bool {
        let mut is_found = false;
        visit(function, |node| {
            let is_name = matches!(node.kind(), "identifier" | "shorthand_property_identifier");
            is_found |= is_name && node != name && self.cx.source(node) == self.cx.source(name);
        });
        is_found
    }

    fn function(&mut self, node: Node) -> Read<Function> {
        let written = match node.child_by_field_name("parameter") {
            Some(only) => vec![only],
            None => parts(field(node, "parameters")?),
        };
        let mut start = Vec::new();
        let params = written
            .into_iter()
            .map(|param| self.param(param, &mut start));
        let params = params.collect::<Read<_>>()?;
        let outer = mem::replace(&mut self.cx.jumps, Jumps::IN_FUNCTION);
        let written = field(node, "body")?;
        let mut body = if written.kind() == "statement_block" {
            self.body(written, written.start_byte())?
        } else if operator(written) == "delete" {
            let mut body = self.effects(written, span(written))?;
            let deleted = ExprKind::Bool(true).at(span(written));
            body.push(StmtKind::Return(Some(deleted)).at(span(written)));
            body
        } else {
            let value = self.expr(written)?;
            let place = value.span;
            vec![StmtKind::Return(Some(value)).at(place)]
        };
        self.cx.jumps = outer;
        body.splice(0..0, start);
        Ok(Function {
            name: None,
            span: self.extent(node),
            params,
            body,
            decorators: Vec::new(),
        })
    }

    /// `start` gets the statements that must begin the body.
    fn param(&mut self, node: Node, start: &mut Vec<Stmt>) -> Read<Param> {
        let (target, defaults) =
            self.target_with_defaults(node.child_by_field_name("left").unwrap_or(node))?;
        start.extend(defaults);
        if matches!(target.kind, ExprKind::Attribute(..) | ExprKind::Index(..)) {
            return Err(target.span);
        }
        let default = node.child_by_field_name("right");
        Ok(Param {
            target,
            default: default.map(|value| self.expr(value)).transpose()?,
            annotation: None,
        })
    }
}

fn unsupported_mark(function: Node) -> Option<(Construct, Span)> {
    tokens(function).into_iter().find_map(|token| {
        let construct = match token.kind() {
            "async" => unsupported::ASYNC,
            "*" => unsupported::GENERATOR,
            "get" | "set" => unsupported::ACCESSOR,
            _ => return None,
        };
        Some((construct, span(token)))
    })
}
