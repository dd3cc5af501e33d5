//! Python's assignment statements.

use std::mem;

use tree_sitter::Node;

use super::Reader;
use crate::ast::{Expr, ExprKind, Span, Stmt, StmtKind};
use crate::read::tree::{child, field, keyword, span};
use crate::read::{Read, forms, unsupported};

impl Reader<'_> {
    /// An expression where `:=` needs parentheses.
    pub(super) fn unnamed(&mut self, node: Node) -> Read<Expr> {
        let expr = self.expr(node)?;
        if matches!(expr.kind, ExprKind::Assign(_)) && expr.span == span(node) {
            return Err(expr.span);
        }
        Ok(expr)
    }

    pub(super) fn update(&mut self, node: Node) -> Read<StmtKind> {
        let target = self.target(field(node, "left")?)?;
        if matches!(target.kind, ExprKind::List(_) | ExprKind::Tuple(_)) {
            return Err(target.span);
        }
        let value = self.unnamed(field(node, "right")?)?;
        let operator = field(node, "operator")?;
        Ok(
            match forms::binary_op(operator.kind().trim_end_matches('=')) {
                Some(op) => StmtKind::Update { target, op, value },
                None => {
                    unsupported::MATRIX_PRODUCT
                        .stmt(span(operator), span(node))
                        .kind
                }
            },
        )
    }

    pub(super) fn assignment(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let whole = span(node);
        let mut targets = Vec::new();
        let mut rest = node;
        while rest.kind() == "assignment" {
            let target = self.target(field(rest, "left")?)?;
            let right = rest.child_by_field_name("right");
            if let Some(colon) = child(rest, ":") {
                let is_chained =
                    rest != node || right.is_some_and(|right| right.kind() == "assignment");
                if is_chained || matches!(target.kind, ExprKind::List(_) | ExprKind::Tuple(_)) {
                    return Err(span(colon));
                }
            }
            let Some(right) = right else {
                return Ok(Vec::new());
            };
            targets.push(target);
            rest = right;
        }
        if !self.cx.descend(targets.len()) {
            return Ok(vec![unsupported::TOO_DEEP.stmt(keyword(node), whole)]);
        }
        let mut value = self.unnamed(rest)?;
        self.cx.ascend(targets.len());

        let is_name = |target: &Expr| matches!(target.kind, ExprKind::Name(_));
        if targets.len() > 1 && !targets.iter().all(is_name) {
            return Ok(self.assign_in_turn(targets, value, whole));
        }
        let target = targets.remove(0);
        for inner in targets.into_iter().rev() {
            let start = inner.span.start;
            value = forms::assign(inner, value).at(Span { start, ..whole });
        }
        Ok(vec![StmtKind::Assign { target, value }.at(whole)])
    }

    /// Python assigns from the left, which shows in `i = xs[i] = 0` and in the order of a dictionary.
    fn assign_in_turn(&mut self, targets: Vec<Expr>, mut value: Expr, whole: Span) -> Vec<Stmt> {
        let mut block = Vec::new();
        if !forms::is_literal(&value) {
            let target = self.cx.temporary("value", value.span);
            let value = mem::replace(&mut value, target.clone());
            block.push(StmtKind::Assign { target, value }.at(whole));
        }
        for target in targets {
            let value = value.clone();
            block.push(StmtKind::Assign { target, value }.at(whole));
        }
        block
    }
}
