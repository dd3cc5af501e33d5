//! The two ways into an expression, and its plain forms.

use sno_syntax::Span;
use sno_syntax::ast::{self, ExprKind as Written};

use super::Why;
use super::build::{block, literal, node, unknown};
use crate::checker::Checker;
use crate::flow::Dropper;
use crate::graph::{Needs, Node};
use crate::typed::*;

impl<'a> Checker<'a> {
    /// Gives an expression the type that its context expects, or reports why it cannot have it.
    pub fn check(&mut self, written: &'a ast::Expr, expected: TypeId, why: Why<'a>) -> Expr {
        let span = written.span;
        if self.solver.is_exhausted() {
            return unknown(span);
        }
        match &written.kind {
            Written::If { test, yes, no } => self.check_if(span, [test, yes, no], expected, why),
            Written::Case { subject, arms } => self.check_case(span, subject, arms, expected, why),
            Written::Lambda { params, body } => {
                self.check_lambda(written, params, body, expected, why)
            }
            Written::Block { stmts, value } => self.check_block(span, stmts, value, expected, why),
            Written::Binary {
                op: ast::BinaryOp::Seq,
                left,
                right,
                ..
            } => {
                let effect = self.effect(left, Dropper::Semicolon);
                block(vec![effect], self.check(right, expected, why), span)
            }
            Written::Scope(body) => self.check_scope(span, body, expected, why),
            _ => {
                let found = self.infer_towards(written, Some(expected));
                self.expect(written, found.ty, expected, why);
                found
            }
        }
    }

    pub fn infer(&mut self, written: &'a ast::Expr) -> Expr {
        self.infer_towards(written, None)
    }

    /// The parts of a list or a record take their types from `hint`, where it has that shape.
    fn infer_towards(&mut self, written: &'a ast::Expr, hint: Option<TypeId>) -> Expr {
        sno_budget::checkpoint();
        let span = written.span;
        if self.solver.is_exhausted() {
            return unknown(span);
        }
        match &written.kind {
            Written::Literal(written) => {
                let (value, usual) = literal(written);
                let ty = self.literal_type(span, written, usual);
                node(ExprKind::Literal(value), ty, span)
            }
            Written::Interpolation(parts) => self.infer_interpolation(parts, span),
            Written::Var(name) => self.infer_name(name, span),
            Written::Constructor(name) => self.infer_constructor(name, span),
            Written::Qualified { module, name } => self.infer_qualified(module, name, span),
            Written::Operator(op) => self.operator_as_function(*op, span),
            Written::Apply { function, args } => self
                .lenient_call(span, function, args)
                .unwrap_or_else(|| self.infer_call(span, function, args)),
            Written::If { .. }
            | Written::Case { .. }
            | Written::Lambda { .. }
            | Written::Block { .. }
            | Written::Scope(_)
            | Written::Binary {
                op: ast::BinaryOp::Seq,
                ..
            } => {
                let ty = self.fresh();
                self.check(written, ty, Why::Nothing)
            }
            Written::Binary {
                op,
                op_span,
                left,
                right,
            } => self.infer_binary(span, *op, *op_span, left, right),
            Written::Negate(operand) => {
                let number = self.fresh_with(Needs::NUM);
                node(
                    ExprKind::Negate(Box::new(self.check(operand, number, Why::Negated))),
                    number,
                    span,
                )
            }
            Written::List(items) => self.infer_list(span, items, hint),
            Written::Range { from, to } => {
                let [from, to] = [from, to]
                    .map(|bound| Box::new(self.check(bound, TypeId::INT, Why::RangeBound)));
                node(
                    ExprKind::Range(from, to),
                    self.program.graph.list(TypeId::INT),
                    span,
                )
            }
            Written::Comprehension {
                element,
                qualifiers,
            } => self.infer_comprehension(span, element, qualifiers),
            Written::Tuple(parts) => self.infer_tuple(span, parts, hint),
            Written::Annotated { value, ty, cons } => self.infer_annotated(value, ty, *cons),
            Written::Hole => Expr {
                ty: self.note_hole(span),
                ..unknown(span)
            },
            Written::Record(fields) => self.infer_record(span, fields, hint),
            Written::Update { base, fields } => self.infer_update(span, base, fields),
            Written::Field { record, label } => self.infer_field(span, record, label),
            Written::Spawn(call) => self.infer_spawn(span, call),
            Written::Await(task) => self.infer_await(span, task),
            Written::Error => {
                self.errors += 1;
                unknown(span)
            }
        }
    }

    fn check_if(
        &mut self,
        span: Span,
        [test, yes, no]: [&'a ast::Expr; 3],
        expected: TypeId,
        why: Why<'a>,
    ) -> Expr {
        let test = Box::new(self.check(test, TypeId::BOOL, Why::Condition));
        let later = if self.is_open(expected) {
            Why::Branch { first: yes }
        } else {
            why
        };
        let yes = Box::new(self.check(yes, expected, why));
        node(
            ExprKind::If(test, yes, Box::new(self.check(no, expected, later))),
            expected,
            span,
        )
    }

    fn infer_list(&mut self, span: Span, items: &'a [ast::Expr], hint: Option<TypeId>) -> Expr {
        let mut item = match hint.map(|hint| self.node(hint)) {
            Some(Node::List(item)) => item,
            _ => self.fresh(),
        };
        let mut checked = Vec::with_capacity(items.len());
        for written in items {
            let errors = self.errors;
            checked.push(self.check(written, item, Why::Element { items }));
            // One wrong element says it all, as in `[f x y]`.
            if self.errors > errors {
                item = TypeId::UNKNOWN;
            }
        }
        node(ExprKind::List(checked), self.program.graph.list(item), span)
    }

    fn infer_comprehension(
        &mut self,
        span: Span,
        element: &'a ast::Expr,
        written: &'a [ast::Qualifier],
    ) -> Expr {
        let mark = self.env.mark();
        let qualifiers = written.iter().map(|qualifier| match qualifier {
            ast::Qualifier::Guard(test) => {
                Qualifier::Guard(self.check(test, TypeId::BOOL, Why::Condition))
            }
            ast::Qualifier::Generator { pattern, list } => {
                let (item, source) = (self.fresh(), self.infer(list));
                let wanted = self.program.graph.list(item);
                let item = if self.expect(list, source.ty, wanted, Why::Generator) {
                    item
                } else {
                    TypeId::UNKNOWN
                };
                Qualifier::Generator(self.pattern(pattern, item, self.env.mark()), source)
            }
        });
        let qualifiers = qualifiers.collect();
        let element = self.infer(element);
        self.env.close(mark);
        let ty = self.program.graph.list(element.ty);
        node(
            ExprKind::Comprehension(Box::new(element), qualifiers),
            ty,
            span,
        )
    }
}
