//! Calls with more arguments than their function takes.

use sno_syntax::ast;

use super::{ConflictKind, Described, Problem, Shape};
use crate::checker::Checker;
use crate::typed::TypeId;

impl Checker<'_> {
    /// `function` has the type `ty`, which takes only the first `taken` of `args`.
    pub fn report_not_a_function(
        &mut self,
        function: &ast::Expr,
        ty: TypeId,
        args: &[ast::Expr],
        taken: usize,
    ) {
        if self.drops_error() {
            return;
        }
        let ([ty], name, extra) = (
            self.describe([ty]),
            self.excerpt(function.span),
            self.excerpt(args[taken].span),
        );
        if taken == 0 {
            let hint = format!(
                "`{name}` is {ty}, so it cannot take the argument `{extra}`. An operator may be \
                 missing, or the call may have all its arguments already."
            );
            let types = [Described::loosely(Shape::Other, "a function"), ty];
            let error = self.conflict(function.span, types, ConflictKind::Expression, hint);
            return self.report(error);
        }
        let problem = Problem::ExtraArguments {
            name: &name,
            ty: &ty,
            extra: &extra,
            taken,
            given: args.len(),
        };
        self.error(function.span.to(args[args.len() - 1].span), problem);
    }
}
