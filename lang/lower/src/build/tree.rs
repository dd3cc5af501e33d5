//! Questions about the typed tree that need a walk over it.

use crate::context::Context;
use rustc_hash::FxHashSet;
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
    visit(expr);
    expr.each_part(&mut |part| walk(part, visit));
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
        let failing = ["fail", "suspend"].map(|name| self.library_def(name));
        let mut seen = FxHashSet::from_iter([root, self.library_def("out_of_memory")]);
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
                ExprKind::Match { exhaustive, .. } => fails |= !exhaustive,
                _ => {}
            });
        }
        self.can_fail.insert(root, fails);
        fails
    }
}
