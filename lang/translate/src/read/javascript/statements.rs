//! JavaScript's blocks and statements.

use tree_sitter::Node;

use super::operators::{operator, push_effects};
use super::{Reader, modules};
use crate::ast::{Expr, ExprKind, Scope, Span, Stmt, StmtKind, UnaryOp};
use crate::read::tree::{child, field, first_part, keyword, parts, span, tokens};
use crate::read::unsupported::{self, Construct};
use crate::read::{Read, forms};

impl Reader<'_> {
    /// Statements, with the comments from the offset `from` up to the end of the last.
    pub(super) fn statements(&mut self, nodes: &[Node], from: usize) -> Read<Vec<Stmt>> {
        let mut block = Vec::new();
        for &node in nodes {
            let whole = self.extent(node);
            let mut read = Vec::new();
            if self.cx.descend(1) {
                read = self.statement(node, whole)?;
                self.cx.ascend(1);
            } else {
                read.push(unsupported::TOO_DEEP.stmt(keyword(node), whole));
            }
            self.cx
                .comments
                .take_through(from..whole.end as usize, &mut block);
            block.append(&mut read);
        }
        Ok(block)
    }

    /// The statements between braces, or else the one statement.
    pub(super) fn body(&mut self, node: Node, from: usize) -> Read<Vec<Stmt>> {
        if node.kind() != "statement_block" {
            return self.statements(&[node], from);
        }
        let mut block = self.statements(&parts(node), from)?;
        let end = self.extent(node).end as usize;
        self.cx.comments.take(from..end, &mut block);
        Ok(block)
    }

    pub(super) fn statement(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        let refuse = |construct: Construct| Ok(vec![construct.stmt(keyword(node), whole)]);
        let jumps = self.cx.jumps;
        let kind = match node.kind() {
            "empty_statement" | "debugger_statement" | "hash_bang_line" => return Ok(Vec::new()),
            "expression_statement" => {
                let inner = first_part(node)?;
                return match self.exported_value(inner) {
                    Some(value) => self.exported(value, whole),
                    None => self.effects(inner, whole),
                };
            }
            "lexical_declaration" | "variable_declaration" => return self.declaration(node, whole),
            "function_declaration" | "generator_function_declaration" => {
                return Ok(vec![self.function_declaration(node, whole)?]);
            }
            "import_statement" => return self.import(node, whole),
            "export_statement" => return self.export(node, whole),
            "switch_statement" => return Ok(vec![self.switch(node, whole)?]),
            "if_statement" => return self.if_statement(node, whole),
            "return_statement" if jumps.can_return => {
                let value = parts(node).pop();
                StmtKind::Return(value.map(|value| self.expr(value)).transpose()?)
            }
            "return_statement" => return refuse(unsupported::TOP_LEVEL_RETURN),
            "class_declaration" => return refuse(unsupported::CLASS),
            "try_statement" => return refuse(unsupported::TRY),
            "with_statement" => return refuse(unsupported::OBJECT_SCOPE),
            "using_declaration" => return refuse(unsupported::USING),
            "labeled_statement" => return self.labelled_statement(node, whole),
            "for_in_statement" if child(node, "await").is_some() => {
                return refuse(unsupported::ASYNC);
            }
            "for_in_statement" if child(node, "using").is_some() => {
                return refuse(unsupported::USING);
            }
            "statement_block" => StmtKind::Block(self.body(node, node.start_byte())?),
            "for_statement" => self.counting_loop(node, whole)?,
            "for_in_statement" => self.collection_loop(node)?,
            "while_statement" | "do_statement" => self.while_loop(node)?,
            "throw_statement" => StmtKind::Raise(thrown_message(self.expr(first_part(node)?)?)),
            "break_statement" | "continue_statement" if !parts(node).is_empty() => {
                return Ok(vec![self.labelled_jump(node, whole)?]);
            }
            "break_statement" if jumps.can_break => StmtKind::Break,
            "continue_statement" if jumps.can_continue => StmtKind::Continue,
            _ => return Err(keyword(node)),
        };
        Ok(vec![kind.at(whole)])
    }

    /// An expression whose value nothing takes.
    pub(super) fn effects(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        let mut block = Vec::new();
        match node.kind() {
            // A directive, such as "use strict".
            "string" | "empty_statement" => {}
            "unary_expression" if operator(node) == "delete" => {
                let target = self.expr(field(node, "argument")?)?;
                block.push(match target.kind {
                    ExprKind::Attribute(..) | ExprKind::Index(..) => {
                        StmtKind::Delete(target).at(whole)
                    }
                    _ => unsupported::DELETE_VALUE.stmt(keyword(node), whole),
                });
            }
            _ => push_effects(self.expr(node)?, whole, &mut block),
        }
        Ok(block)
    }

    fn declaration(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        let scope = scope_of(node).ok_or(whole)?;
        let is_constant = child(node, "const").is_some();
        let mut block = Vec::new();
        for declarator in parts(node) {
            let name = field(declarator, "name")?;
            let (target, defaults) = self.target_with_defaults(name)?;
            let value = match declarator.child_by_field_name("value") {
                Some(value) if is_constant && value.kind() == "function_expression" => {
                    let function = self.lambda(value, Some(self.cx.source(name)))?;
                    Some(function.at(self.extent(value)))
                }
                Some(value) => Some(self.expr(value)?),
                None if is_constant || name.kind() != "identifier" => return Err(span(name)),
                None => None,
            };
            match value
                .as_ref()
                .and_then(|value| modules::required(&target, value, whole))
            {
                Some(imports) => block.extend(imports),
                None => block.push(
                    StmtKind::Declare {
                        scope,
                        target,
                        value,
                    }
                    .at(whole),
                ),
            }
            block.extend(defaults);
        }
        Ok(block)
    }

    fn if_statement(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        let (condition, consequence) = (field(node, "condition")?, field(node, "consequence")?);
        let test = self.expr(condition)?;
        let yes = self.body(consequence, condition.end_byte())?;
        if modules::is_main_guard(&test) {
            return Ok(vec![StmtKind::Block(yes).at(whole)]);
        }
        let no = match node.child_by_field_name("alternative") {
            Some(clause) => {
                self.body(first_part(clause)?, self.extent(consequence).end as usize)?
            }
            None => Vec::new(),
        };
        Ok(vec![StmtKind::If { test, yes, no }.at(whole)])
    }

    fn loop_body(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let body = field(node, "body")?;
        let before = tokens(node).into_iter().take_while(|token| *token != body);
        let from = before.last().unwrap_or(node).end_byte();
        let outer = self.cx.jumps;
        self.cx.jumps = outer.in_loop();
        let block = self.body(body, from);
        self.cx.jumps = outer;
        block
    }

    fn while_loop(&mut self, node: Node) -> Read<StmtKind> {
        let mut test = self.expr(field(node, "condition")?)?;
        let mut step = Vec::new();
        if node.kind() == "do_statement" {
            let place = test.span;
            let leave = StmtKind::If {
                test: ExprKind::Unary(UnaryOp::Not, Box::new(test)).at(place),
                yes: vec![StmtKind::Break.at(place)],
                no: Vec::new(),
            };
            step.push(leave.at(place));
            test = ExprKind::Bool(true).at(keyword(node));
        }
        Ok(StmtKind::While {
            test,
            body: self.loop_body(node)?,
            step,
            otherwise: Vec::new(),
        })
    }

    fn counting_loop(&mut self, node: Node, whole: Span) -> Read<StmtKind> {
        let (first, condition) = (field(node, "initializer")?, field(node, "condition")?);
        let mut block = match scope_of(first) {
            Some(_) => self.declaration(first, span(first))?,
            None => self.effects(first, span(first))?,
        };
        let test = match condition.kind() {
            "empty_statement" => ExprKind::Bool(true).at(span(condition)),
            _ => self.expr(condition)?,
        };
        let step = match node.child_by_field_name("increment") {
            Some(increment) => self.effects(increment, span(increment))?,
            None => Vec::new(),
        };
        let repeat = StmtKind::While {
            test,
            body: self.loop_body(node)?,
            step,
            otherwise: Vec::new(),
        };
        block.push(repeat.at(whole));
        Ok(StmtKind::Block(block))
    }

    fn collection_loop(&mut self, node: Node) -> Read<StmtKind> {
        if let Some(equals) = child(node, "=") {
            return Err(span(equals));
        }
        let target = self.target(field(node, "left")?)?;
        let mut iterable = self.expr(field(node, "right")?)?;
        if operator(node) == "in" {
            let (word, place) = (span(field(node, "operator")?), iterable.span);
            let object = ExprKind::Name("Object".into()).at(word);
            let keys = ExprKind::Attribute(Box::new(object), "keys".into()).at(word);
            iterable = forms::call(keys, vec![iterable]).at(place);
        }
        Ok(StmtKind::For {
            scope: scope_of(node),
            target,
            iterable,
            body: self.loop_body(node)?,
            otherwise: Vec::new(),
        })
    }
}

/// The scope of what a node declares with a keyword of its own.
fn scope_of(node: Node) -> Option<Scope> {
    tokens(node).iter().find_map(|token| match token.kind() {
        "let" | "const" => Some(Scope::Block),
        "var" => Some(Scope::Function),
        _ => None,
    })
}

fn thrown_message(thrown: Expr) -> Expr {
    let ExprKind::Call(call) = &thrown.kind else {
        return thrown;
    };
    match (&call.callee.kind, call.args.first()) {
        (ExprKind::Name(class), first)
            if class.starts_with(char::is_uppercase) && class.ends_with("Error") =>
        {
            match first {
                Some(message) if !forms::is_spread(message) => message.clone(),
                _ => ExprKind::Text(class.to_string()).at(call.callee.span),
            }
        }
        _ => thrown,
    }
}
