//! Python's operators, with CPython's precedence.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{BinaryOp, CompareOp, Expr, ExprKind, LogicOp, Span, UnaryOp};
use crate::read::tree::{between, field, parts, span, tokens};
use crate::read::{Read, forms, unsupported};

impl Reader<'_> {
    pub(super) fn unary(&mut self, node: Node) -> Read<ExprKind> {
        let op = match self.cx.source(node).as_bytes().first() {
            Some(b'-') => UnaryOp::Minus,
            Some(b'+') => UnaryOp::Plus,
            Some(b'~') => UnaryOp::Invert,
            Some(b'n') => UnaryOp::Not,
            _ => return Err(span(node)),
        };
        let operand = self.expr(field(node, "argument")?)?;
        Ok(ExprKind::Unary(op, Box::new(operand)))
    }

    pub(super) fn binary(&mut self, node: Node) -> Read<ExprKind> {
        if bit_operator(node).is_some() {
            return self.bit_chain(node);
        }
        let operator = field(node, "operator")?;
        let left = self.expr(field(node, "left")?)?;
        let right = self.expr(field(node, "right")?)?;
        Ok(match operator.kind() {
            "and" => forms::logic(LogicOp::And, left, right),
            "or" => forms::logic(LogicOp::Or, left, right),
            symbol => match forms::binary_op(symbol) {
                Some(op) => ExprKind::Binary(op, Box::new(left), Box::new(right)),
                None => unsupported::MATRIX_PRODUCT.expr(span(operator)),
            },
        })
    }

    /// The grammar binds `^` more tightly than `&`, and Python the other way round.
    fn bit_chain(&mut self, node: Node) -> Read<ExprKind> {
        // The operands, in runs that `&` joins and `^` separates.
        let mut runs: Vec<Vec<Node>> = Vec::new();
        let mut pending = vec![(BinaryOp::BitXor, node)];
        while let Some((before, next)) = pending.pop() {
            sno_budget::checkpoint();
            if let Some(op) = bit_operator(next) {
                pending.push((op, field(next, "right")?));
                pending.push((before, field(next, "left")?));
                continue;
            }
            match runs.last_mut() {
                Some(run) if before == BinaryOp::BitAnd => run.push(next),
                _ => runs.push(vec![next]),
            }
        }
        let levels = runs.iter().map(Vec::len).sum();
        if !self.cx.descend(levels) {
            return Ok(unsupported::TOO_DEEP.expr(span(field(node, "operator")?)));
        }
        let mut terms = Vec::new();
        for run in runs {
            let mut operands = Vec::new();
            for operand in run {
                operands.push((self.expr(operand)?, self.span_after_star(operand)));
            }
            terms.extend(fold_left(BinaryOp::BitAnd, operands));
        }
        self.cx.ascend(levels);
        let (chain, _) = fold_left(BinaryOp::BitXor, terms).ok_or(span(node))?;
        Ok(chain.kind)
    }

    pub(super) fn comparison(&mut self, node: Node) -> Read<ExprKind> {
        let children = tokens(node);
        let (first, rest) = children.split_first().ok_or(span(node))?;
        let first = self.expr(*first)?;
        let mut links = Vec::new();
        for [operator, operand] in rest.as_chunks().0 {
            let op = match operator.kind() {
                "==" => CompareOp::Eq,
                "!=" => CompareOp::Ne,
                "<" => CompareOp::Lt,
                "<=" => CompareOp::Le,
                ">" => CompareOp::Gt,
                ">=" => CompareOp::Ge,
                "in" => CompareOp::In,
                "not in" => CompareOp::NotIn,
                "is" => CompareOp::Is,
                "is not" => CompareOp::IsNot,
                _ => return Err(span(*operator)),
            };
            links.push((op, self.expr(*operand)?));
        }
        Ok(ExprKind::Compare(Box::new(first), links))
    }

    pub(super) fn conditional(&mut self, node: Node) -> Read<ExprKind> {
        let [yes, test, no] = parts(node)[..] else {
            return Err(span(node));
        };
        // The grammar reads `x := a if b else c` as `(x := a) if b else c`.
        if yes.kind() != "named_expression" {
            return self.choice([test, yes, no]);
        }
        let target = self.expr(field(yes, "name")?)?;
        let yes = field(yes, "value")?;
        let value = self.choice([test, yes, no])?;
        let place = between(yes, no);
        Ok(forms::assign(target, value.at(place)))
    }

    fn choice(&mut self, [test, yes, no]: [Node; 3]) -> Read<ExprKind> {
        let branches = [self.expr(test)?, self.expr(yes)?, self.expr(no)?];
        Ok(ExprKind::Conditional(Box::new(branches)))
    }
}

fn bit_operator(node: Node) -> Option<BinaryOp> {
    match node.child_by_field_name("operator")?.kind() {
        "&" => Some(BinaryOp::BitAnd),
        "^" => Some(BinaryOp::BitXor),
        _ => None,
    }
}

/// Joins operands, each of which comes with a span that includes its parentheses.
fn fold_left(op: BinaryOp, operands: Vec<(Expr, Span)>) -> Option<(Expr, Span)> {
    operands.into_iter().reduce(|(left, first), (right, last)| {
        let span = Span {
            start: first.start,
            end: last.end,
        };
        let joined = ExprKind::Binary(op, Box::new(left), Box::new(right));
        (joined.at(span), span)
    })
}
