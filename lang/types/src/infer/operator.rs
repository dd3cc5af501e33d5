//! Binary operators, between operands and as functions.

use sno_syntax::Span;
use sno_syntax::ast::{self, BinaryOp as Written};

use super::Why;
use super::build::{apply, block, node, unknown};
use crate::checker::Checker;
use crate::flow::Dropper;
use crate::graph::{Needs, Node};
use crate::typed::{BinaryOp, DefId, Expr, ExprKind, Pattern, Statement, TypeId};

impl<'a> Checker<'a> {
    /// The types of an operator's left side, right side and result.
    fn operator_types(&mut self, op: Written, span: Span) -> [TypeId; 3] {
        let compared = |operand| [operand, operand, TypeId::BOOL];
        match op {
            Written::Or | Written::And => [TypeId::BOOL; 3],
            Written::Eq | Written::NotEq => compared(self.fresh_with(Needs::EQ)),
            Written::Less | Written::Greater | Written::LessEq | Written::GreaterEq => {
                let operand = self.fresh_with(Needs::ORD);
                self.flow.note_ordered(operand, span);
                compared(operand)
            }
            Written::Concat => [self.fresh_with(Needs::SEQ); 3],
            Written::Add | Written::Sub | Written::Mul | Written::Div | Written::Pow => {
                [self.fresh_with(Needs::NUM); 3]
            }
            Written::Rem => [self.fresh_whole(span); 3],
            Written::Cons => {
                let item = self.fresh();
                let list = self.program.graph.list(item);
                [item, list, list]
            }
            Written::Seq => {
                let (effect, value) = (self.fresh(), self.fresh());
                self.flow.note_dropped(effect, span, Dropper::Callee);
                [effect, value, value]
            }
            Written::Pipe => {
                let (value, result) = (self.fresh(), self.fresh());
                [
                    value,
                    self.program.graph.arrow(value, result, false),
                    result,
                ]
            }
            Written::Compose => {
                let (a, b, c) = (self.fresh(), self.fresh(), self.fresh());
                [(a, b), (b, c), (a, c)].map(|(from, to)| self.program.graph.arrow(from, to, false))
            }
        }
    }

    pub(super) fn infer_binary(
        &mut self,
        span: Span,
        op: Written,
        op_span: Span,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Expr {
        if op == Written::Pipe {
            return self.infer_pipe(span, left, right);
        }
        let first = self.infer(left);
        if op == Written::Cons && !self.is_cons(op_span, first.ty, right) {
            return first;
        }
        let lenient = (op == Written::Add)
            .then(|| self.lenient_sum(op_span))
            .flatten();
        let [left_ty, right_ty, result] =
            lenient.map_or_else(|| self.operator_types(op, span), |ty| [ty; 3]);
        let why = Why::Operand { op, op_span, left };
        if !self.expect(left, first.ty, left_ty, why) {
            self.infer(right);
            // The writer means to join, so each further `+` can be mended in the same round.
            let joins =
                op == Written::Add && matches!(self.node(first.ty), Node::String | Node::List(_));
            return if joins { first } else { unknown(span) };
        }
        if op == Written::Compose {
            self.piped = Some((right.span, left));
        }
        let second = match op {
            Written::Pow => self.check_exponent(right, right_ty, why),
            _ => self.check(right, right_ty, why),
        };
        match result != TypeId::BOOL && self.last_mismatch == Some(right.span) {
            true => unknown(span),
            false => self.combine(op, first, second, result, left.span.to(right.span)),
        }
    }

    /// An exponent has the type of its base, but a BigInt can be raised to an Int too.
    fn check_exponent(&mut self, written: &'a ast::Expr, base: TypeId, why: Why<'a>) -> Expr {
        if self.is_big_int(base) {
            let whole = self.fresh_whole(written.span);
            return self.check(written, whole, why);
        }
        if !self.is_open(base) {
            return self.check(written, base, why);
        }
        let exponent = self.infer(written);
        let meant = match self.node(exponent.ty) {
            Node::Int => self.fresh_whole(written.span),
            _ => exponent.ty,
        };
        self.expect(written, meant, base, why);
        exponent
    }

    pub(super) fn operator_as_function(&mut self, op: Written, span: Span) -> Expr {
        let [left, right, result] = self.operator_types(op, span);
        let params = [left, right].map(|ty| (self.new_local(), ty));
        let [left, right] = params.map(|(param, ty)| node(ExprKind::Local(param), ty, span));
        let body = self.combine(op, left, right, result, span);
        self.lambda(&params, body, span)
    }

    fn combine(
        &mut self,
        op: Written,
        left: Expr,
        right: Expr,
        result: TypeId,
        span: Span,
    ) -> Expr {
        let op = match op {
            Written::Seq => {
                return block(vec![Statement::Bind(Pattern::Wildcard, left)], right, span);
            }
            Written::Pipe => return self.pipe(left, right, result, span),
            Written::Compose => return self.compose(left, right, span),
            Written::Or => BinaryOp::Or,
            Written::And => BinaryOp::And,
            Written::Eq => BinaryOp::Equal,
            Written::NotEq => BinaryOp::NotEqual,
            Written::Less => BinaryOp::Less,
            Written::Greater => BinaryOp::Greater,
            Written::LessEq => BinaryOp::LessOrEqual,
            Written::GreaterEq => BinaryOp::GreaterOrEqual,
            Written::Concat => BinaryOp::Append,
            Written::Cons => BinaryOp::Cons,
            Written::Add => BinaryOp::Add,
            Written::Sub => BinaryOp::Subtract,
            Written::Mul => BinaryOp::Multiply,
            Written::Div => BinaryOp::Divide,
            Written::Rem => BinaryOp::Remainder,
            Written::Pow => BinaryOp::Power,
        };
        node(
            ExprKind::Binary(op, Box::new(left), Box::new(right)),
            result,
            span,
        )
    }

    fn takes_parameters(&self, id: DefId) -> bool {
        let adopted = self.adopted.as_ref();
        self.program.def(id).takes_parameters()
            || adopted.is_some_and(|it| it.takes_parameters.contains(&id))
    }

    fn compose(&mut self, first: Expr, second: Expr, span: Span) -> Expr {
        let (Some((input, middle)), Some((_, output))) =
            (self.as_function(first.ty), self.as_function(second.ty))
        else {
            return unknown(span);
        };
        let mut statements = Vec::new();
        let [first, second] = [first, second].map(|function| match function.kind {
            // A named function stays a direct call, and a failure in it points at its name.
            ExprKind::Def(id) if self.takes_parameters(id) => function,
            _ => self.hold(function, &mut statements),
        });
        let param = self.new_local();
        let halfway = apply(
            first,
            vec![node(ExprKind::Local(param), input, span)],
            middle,
            span,
        );
        let body = match second.kind {
            // A long chain becomes one function, and not one inside another for each link.
            ExprKind::Lambda(rest) if rest.params.len() == 1 => block(
                vec![Statement::Bind(Pattern::Bind(rest.params[0]), halfway)],
                rest.body,
                span,
            ),
            _ => apply(second, vec![halfway], output, span),
        };
        let composed = self.lambda(&[(param, input)], body, span);
        block(statements, composed, span)
    }
}
