//! Python's functions, their parameters and their calls.

use std::mem;

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::Reader;
use crate::ast::{Call, Expr, ExprKind, Function, Param, Stmt, StmtKind};
use crate::read::context::Jumps;
use crate::read::tree::{child, field, first_part, keyword, parts, span};
use crate::read::unsupported::{self, Construct};
use crate::read::{Read, forms};

impl Reader<'_> {
    /// A function or a class. `whole` includes its decorators.
    pub(super) fn definition(&mut self, whole: Node) -> Read<Stmt> {
        let node = whole.child_by_field_name("definition").unwrap_or(whole);
        if node.kind() == "class_definition" {
            let class = self.class(whole, node)?;
            return Ok(class.unwrap_or_else(|construct| construct.stmt(keyword(node), span(whole))));
        }
        if child(node, "async").is_some() {
            return Ok(unsupported::ASYNC.stmt(keyword(node), span(whole)));
        }
        let written = parts(field(node, "parameters")?);
        if let Some((construct, param)) = unsupported_param(&written) {
            return Ok(construct.stmt(keyword(param), span(whole)));
        }
        let mut decorators = Vec::new();
        for part in parts(whole) {
            if part.kind() == "decorator" {
                decorators.push(self.expr(first_part(part)?)?);
            }
        }
        let params = self.params(written)?;
        let outer = mem::replace(&mut self.cx.jumps, Jumps::IN_FUNCTION);
        let body = self.body(node, None)?;
        self.cx.jumps = outer;
        let name = field(node, "name")?;
        let function = Function {
            name: Some(self.cx.name(name)),
            span: span(name),
            params,
            body,
            decorators,
        };
        Ok(StmtKind::Function(Box::new(function)).at(span(whole)))
    }

    pub(super) fn lambda(&mut self, node: Node) -> Read<ExprKind> {
        let written = node.child_by_field_name("parameters");
        let written = written.map(parts).unwrap_or_default();
        if let Some((construct, param)) = unsupported_param(&written) {
            return Ok(construct.expr(keyword(param)));
        }
        let params = self.params(written)?;
        let outer = mem::replace(&mut self.cx.jumps, Jumps::IN_FUNCTION);
        let value = self.expr(field(node, "body")?)?;
        self.cx.jumps = outer;
        let place = value.span;
        Ok(ExprKind::Lambda(Box::new(Function {
            name: None,
            span: span(node),
            params,
            body: vec![StmtKind::Return(Some(value)).at(place)],
            decorators: Vec::new(),
        })))
    }

    fn params(&mut self, written: Vec<Node>) -> Read<Vec<Param>> {
        let mut params: Vec<Param> = Vec::new();
        let mut names = FxHashSet::default();
        for node in written {
            if node.kind() == "positional_separator" {
                continue;
            }
            let target = param_target(node);
            let is_spread = target.kind() == "list_splat_pattern";
            let name = if is_spread {
                first_part(target)?
            } else {
                target
            };
            let default = node.child_by_field_name("value");
            let needs_default =
                !is_spread && params.last().is_some_and(|last| last.default.is_some());
            let is_new = names.insert(self.cx.source(name));
            if name.kind() != "identifier" || !is_new || (needs_default && default.is_none()) {
                return Err(span(node));
            }
            let annotation = node.child_by_field_name("type");
            params.push(Param {
                target: self.element(target)?,
                default: default.map(|value| self.expr(value)).transpose()?,
                annotation: annotation.map(|ty| self.annotation(ty)).transpose()?,
            });
        }
        Ok(params)
    }

    fn annotation(&mut self, node: Node) -> Read<Expr> {
        let outer = mem::replace(&mut self.in_annotation, true);
        let annotation = self.element(node);
        self.in_annotation = outer;
        annotation
    }

    pub(super) fn call(&mut self, node: Node) -> Read<ExprKind> {
        let callee = self.expr(field(node, "function")?)?;
        let arguments = field(node, "arguments")?;
        if arguments.kind() == "generator_expression" {
            return Ok(forms::call(callee, vec![self.expr(arguments)?]));
        }
        let mut call = Call {
            callee,
            args: Vec::new(),
            keywords: Vec::new(),
        };
        let mut names = FxHashSet::default();
        for argument in parts(arguments) {
            match argument.kind() {
                "dictionary_splat" => {
                    return Ok(unsupported::KEYWORD_SPREAD.expr(keyword(argument)));
                }
                "keyword_argument" => {
                    let name = field(argument, "name")?;
                    if !names.insert(self.cx.source(name)) {
                        return Err(span(name));
                    }
                    let value = self.expr(field(argument, "value")?)?;
                    call.keywords.push((self.cx.name(name), value));
                }
                _ if names.is_empty() || self.cx.source(argument).starts_with('*') => {
                    call.args.push(self.element(argument)?);
                }
                _ => return Err(span(argument)),
            }
        }
        Ok(ExprKind::Call(Box::new(call)))
    }
}

/// A parameter without its annotation and its default.
fn param_target(param: Node) -> Node {
    match param.kind() {
        "typed_parameter" | "default_parameter" | "typed_default_parameter" => {
            param.named_child(0).unwrap_or(param)
        }
        _ => param,
    }
}

fn unsupported_param<'t>(params: &[Node<'t>]) -> Option<(Construct, Node<'t>)> {
    let mut follows_spread = false;
    for &param in params {
        match param_target(param).kind() {
            "dictionary_splat_pattern" => return Some((unsupported::KEYWORD_SPREAD, param)),
            "keyword_separator" => return Some((unsupported::KEYWORD_ONLY, param)),
            _ if follows_spread => return Some((unsupported::KEYWORD_ONLY, param)),
            kind => follows_spread = kind == "list_splat_pattern",
        }
    }
    None
}
