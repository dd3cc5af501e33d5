//! Questions about the typed tree that need a walk over it.

use super::call::TAKE_TURNS;
use crate::context::Context;
use rustc_hash::{FxHashMap, FxHashSet};
use sno_std::table::{Intrinsic, LibraryFn};
use sno_syntax::Span;
use sno_types::{BinaryOp, DefId, Expr, ExprKind, Function, Literal, Qualifier, TypeView};

/// Visits every expression in a function, its contract included.
pub fn walk_function<'a>(function: &'a Function, visit: &mut impl FnMut(&'a Expr)) {
    function.each_part(&mut |part| walk(part, visit));
}

pub fn walk_qualifiers<'a>(qualifiers: &'a [Qualifier], visit: &mut impl FnMut(&'a Expr)) {
    for Qualifier::Generator(_, expr) | Qualifier::Guard(expr) in qualifiers {
        walk(expr, visit);
    }
}

pub fn walk<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    sno_budget::checkpoint();
    visit(expr);
    expr.each_part(&mut |part| walk(part, visit));
}

/// What is called, and every argument of `(f a) b`. Anything but a call is itself, with none.
pub fn spine(mut head: &Expr) -> (&Expr, Vec<&Expr>) {
    let mut args = Vec::new();
    while let ExprKind::Apply(inner, given) = &head.kind {
        args.extend(given.iter().rev());
        head = inner;
    }
    args.reverse();
    (head, args)
}

/// A failure points at the whole call, but not back along a pipeline.
pub fn call_span(mut call: &Expr, arity: usize) -> Span {
    let (head, args) = spine(call);
    let own_args = args.iter().take(arity).filter(|arg| arg.span > head.span);
    let span = own_args.fold(head.span, |span, arg| span.to(arg.span));
    // The parts' spans may leave out parentheses, and that of the written call does not.
    while let ExprKind::Apply(inner, given) = &call.kind {
        let is_written = given.iter().all(|arg| arg.span > head.span);
        if is_written && given.last().is_some_and(|arg| arg.span.end == span.end) {
            let is_just_enclosed =
                call.span.start + 1 == span.start && call.span.end == span.end + 1;
            return if is_just_enclosed { span } else { call.span };
        }
        call = inner;
    }
    span
}

impl Context<'_> {
    /// Whether a library function can fail for a reason that its caller could mend.
    /// Only calls of these record their site.
    pub fn can_fail(&mut self, root: DefId) -> bool {
        if let Some(known) = self
            .shared
            .can_fail
            .get(&root)
            .or_else(|| self.can_fail.get(&root))
        {
            return *known;
        }
        let program = self.program;
        // A call that waits can end in a deadlock.
        let failing = [Intrinsic::Fail, Intrinsic::Suspend].map(|one| self.intrinsic_def(one));
        let mut seen = FxHashSet::from_iter([root, self.library_def(LibraryFn::OutOfMemory)]);
        let mut pending = vec![root];
        let mut fails = false;
        while let Some(def) = pending.pop().filter(|_| !fails) {
            let Some(function) = &program.def(def).function else {
                fails |= failing.contains(&def);
                continue;
            };
            fails |= function.contract.is_some();
            walk_function(function, &mut |expr| match &expr.kind {
                ExprKind::Def(callee) if seen.insert(*callee) => pending.push(*callee),
                ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                    fails |= !matches!(
                        divisor.kind,
                        ExprKind::Literal(Literal::Int(_) | Literal::Float(_))
                    );
                }
                ExprKind::Binary(BinaryOp::Power, ..) => {
                    fails |= !matches!(program.view(expr.ty), TypeView::Float)
                }
                ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..)
                | ExprKind::Negate(_) => {
                    fails |= matches!(program.view(expr.ty), TypeView::Variable { .. })
                }
                ExprKind::Match { exhaustive, .. } => fails |= !exhaustive,
                _ => {}
            });
        }
        self.can_fail.insert(root, fails);
        fails
    }

    /// Whether other tasks can run while a definition is evaluated. Trait methods are not followed.
    pub fn can_wait(&mut self, def: DefId) -> bool {
        if self.waiting.is_none() {
            self.waiting = Some(self.all_that_wait());
        }
        self.waiting.iter().any(|waiting| waiting.contains(&def))
    }

    fn all_that_wait(&self) -> FxHashSet<DefId> {
        let mut callers: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        for caller in self.program.library_defs().chain(self.program.own_defs()) {
            let Some(function) = &self.program.def(caller).function else {
                continue;
            };
            walk_function(function, &mut |expr| {
                if let ExprKind::Def(callee) = &expr.kind {
                    callers.entry(*callee).or_default().push(caller);
                }
            });
        }
        let mut pending = TAKE_TURNS
            .map(|(waits, _)| self.library_def(waits))
            .to_vec();
        pending.push(self.intrinsic_def(Intrinsic::Suspend));
        let mut found = FxHashSet::default();
        while let Some(def) = pending.pop() {
            if found.insert(def) {
                pending.extend(callers.remove(&def).unwrap_or_default());
            }
        }
        found
    }
}
