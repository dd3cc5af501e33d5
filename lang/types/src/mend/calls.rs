//! Calls with more arguments than their function takes.

use sno_syntax::{Code, ast};

use super::counted;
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
        match taken {
            0 => self.error(
                Code::TypeMismatch,
                function.span,
                format!("Type mismatch: expected a function, found {ty}"),
                format!("`{name}` is {ty}, so it cannot take the argument `{extra}`. An operator may be missing, or the call may have all its arguments already."),
            ),
            _ => self.error(
                Code::ArityMismatch,
                function.span.to(args[args.len() - 1].span),
                format!("`{name}` takes {}, but is given {}", counted(taken, "argument"), args.len()),
                format!("Its type is {ty}, so `{extra}` is one too many. An argument that is itself a call needs parentheses, as in `{name} (f x)`."),
            ),
        }
    }
}
