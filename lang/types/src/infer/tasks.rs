//! The forms that start and await tasks. Each becomes a call into the library.

use sno_syntax::{Span, ast};

use super::Why;
use super::build::{block, unit};
use crate::checker::Checker;
use crate::flow::Dropper;
use crate::graph::Node;
use crate::typed::{Expr, Pattern, Statement, TypeId};

impl<'a> Checker<'a> {
    pub(super) fn check_scope(
        &mut self,
        span: Span,
        body: &'a ast::Expr,
        expected: TypeId,
        why: Why<'a>,
    ) -> Expr {
        let body = self.check(body, expected, why);
        let body = self.delayed(body);
        self.call_library("task_scope", vec![body], expected, span)
    }

    pub(super) fn infer_spawn(&mut self, span: Span, written: &'a ast::Expr) -> Expr {
        let mut call = self.infer(written);
        if let Node::Function { param, result, .. } = self.node(call.ty) {
            let expected = self.program.graph.arrow(TypeId::UNIT, result, false);
            if self.try_unify(param, TypeId::UNIT).is_err() {
                self.expect(written, call.ty, expected, Why::Spawned);
            }
            call = self.forced(call, result);
        }
        self.flow
            .note_dropped(call.ty, written.span, Dropper::Spawn);
        let body = self.delayed(block(
            vec![Statement::Bind(Pattern::Wildcard, call)],
            unit(span),
            span,
        ));
        self.call_library("task_spawn", vec![body], TypeId::UNIT, span)
    }

    pub(super) fn infer_await(&mut self, span: Span, written: &'a ast::Expr) -> Expr {
        let value = self.fresh();
        let task = self.program.graph.data(self.known.task, &[value]);
        let task = self.check(written, task, Why::Awaited);
        self.call_library("task_await", vec![task], value, span)
    }

    /// `await` without an operand, as in `map await tasks`.
    pub(super) fn await_as_function(&mut self, span: Span) -> Expr {
        let value = self.fresh();
        let task = self.program.graph.data(self.known.task, &[value]);
        let ty = self.program.graph.arrow(task, value, false);
        self.call_library("task_await", Vec::new(), ty, span)
    }

    pub(super) fn new_channel(&mut self, span: Span) -> Expr {
        let item = self.fresh();
        let channel = self.program.graph.data(self.known.chan, &[item]);
        self.call_library("chan_new", vec![unit(span)], channel, span)
    }

    pub(super) fn task_result(&self, ty: TypeId) -> Option<TypeId> {
        match self.node(ty) {
            Node::Data(id, args) if id == self.known.task => {
                Some(self.program.graph.args.run(args)[0])
            }
            _ => None,
        }
    }

    /// The type of the body of an `async fn` whose calls give `result`.
    pub(super) fn async_result(&mut self, name: &ast::Ident, result: TypeId) -> TypeId {
        let value = self.fresh();
        let task = self.program.graph.data(self.known.task, &[value]);
        if self.try_unify(result, task).is_ok() {
            return value;
        }
        self.report_async_without_task(name, result);
        result
    }
}
