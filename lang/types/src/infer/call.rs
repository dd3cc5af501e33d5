//! Applying a function.

use sno_syntax::{Code, Diagnostic, Span, ast};

use super::Why;
use super::build::{apply, block, unknown};
use crate::checker::Checker;
use crate::typed::{Expr, ExprKind, TypeId};

impl<'a> Checker<'a> {
    pub(super) fn infer_call(
        &mut self,
        span: Span,
        function: &'a ast::Expr,
        args: &'a [ast::Expr],
    ) -> Expr {
        if let [
            ast::Expr {
                kind: ast::ExprKind::Literal(ast::Literal::Unit),
                ..
            },
        ] = args
            && self.is_chan(function)
        {
            return self.new_channel(span);
        }
        let piped = self.piped.take_if(|(right, _)| *right == span);
        let head = self.infer(function);
        let (mut ty, mut checked, mut is_wrong) = (head.ty, Vec::with_capacity(args.len()), false);
        for (position, arg) in args.iter().enumerate() {
            self.place = function.span;
            let Some((param, result)) = self.as_function(ty) else {
                if !is_wrong {
                    self.report_not_a_function(function, head.ty, args, position);
                }
                return self.infer_all(&args[position..], span);
            };

            // After one argument of the wrong type, the others are likely just out of step.
            let param = if is_wrong { TypeId::UNKNOWN } else { param };
            checked.push(self.check(
                arg,
                param,
                Why::Argument {
                    function,
                    args,
                    position,
                },
            ));
            is_wrong |= self.last_mismatch == Some(arg.span);
            ty = result;
        }
        if is_wrong || self.refuse_python_range(&head, function, args, span) {
            unknown(span)
        } else {
            let piped = piped.map(|(_, left)| left);
            self.warn_of_swapped_arguments(span, &head, args, piped);
            if let (Some(written), Some(first)) = (args.first(), checked.first()) {
                self.refuse_bad_regex(&head, written, first);
            }
            apply(head, checked, ty, span)
        }
    }

    /// `range(5)` would check, as a function that still lacks two arguments.
    fn refuse_python_range(
        &mut self,
        head: &Expr,
        function: &ast::Expr,
        args: &[ast::Expr],
        span: Span,
    ) -> bool {
        let (ExprKind::Def(def), [only]) = (&head.kind, args) else {
            return false;
        };
        let is_python = only.span.start == function.span.end
            && self.program.is_library_def(*def)
            && &*self.program.def(*def).name == "range";
        if is_python {
            let message = "`range` takes 3 arguments, but is given 1";
            let hint = "Write `range from to step`, which stops before `to`, or `[from..to]`, which includes it.";
            self.report(Diagnostic::error(Code::ArityMismatch, span, message, hint));
        }
        is_python
    }

    /// `value |> function`, which evaluates the value first.
    pub(super) fn infer_pipe(
        &mut self,
        span: Span,
        written: &'a ast::Expr,
        function: &'a ast::Expr,
    ) -> Expr {
        let value = self.infer(written);
        let head = match function.kind {
            ast::ExprKind::Lambda { .. } => {
                let result = self.fresh();
                let expected = self.program.graph.arrow(value.ty, result, false);
                self.check(function, expected, Why::Nothing)
            }
            _ => {
                self.piped = Some((function.span, written));
                self.infer(function)
            }
        };
        let Some((param, result)) = self.as_function(head.ty) else {
            self.report_not_a_function(function, head.ty, std::slice::from_ref(written), 0);
            return unknown(span);
        };
        if !self.expect(written, value.ty, param, Why::Piped { function }) {
            return unknown(span);
        }
        self.pipe(value, head, result, span)
    }

    pub(super) fn pipe(&mut self, value: Expr, function: Expr, result: TypeId, span: Span) -> Expr {
        let mut statements = Vec::new();
        let value = self.hold(value, &mut statements);
        block(statements, apply(function, vec![value], result, span), span)
    }
}
