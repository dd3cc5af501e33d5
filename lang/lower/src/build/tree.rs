//! Questions about the typed tree that need a walk over it.

use crate::context::Context;
use rustc_hash::FxHashSet;
use sno_types::{
    BinaryOp, DefId, Expr, ExprKind, Function, Literal, Qualifier, Statement, TypeView,
};

/// Visits every expression in a function, its contract included.
pub fn walk_function<'a>(function: &'a Function, visit: &mut impl FnMut(&'a Expr)) {
    let contract = function.contract.iter();
    for clause in contract.flat_map(|contract| contract.requires.iter().chain(&contract.ensures)) {
        walk(&clause.test, visit);
    }
    walk(&function.body, visit);
}

pub fn walk_qualifiers<'a>(qualifiers: &'a [Qualifier], visit: &mut impl FnMut(&'a Expr)) {
    for Qualifier::Generator(_, expr) | Qualifier::Guard(expr) in qualifiers {
        walk(expr, visit);
    }
}

pub fn walk<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    visit(expr);
    match &expr.kind {
        ExprKind::Literal(_)
        | ExprKind::Local(_)
        | ExprKind::Def(_)
        | ExprKind::Method(..)
        | ExprKind::Constructor(..) => {}
        ExprKind::Interpolate(parts) | ExprKind::List(parts) => {
            parts.iter().for_each(|part| walk(part, visit))
        }
        ExprKind::Apply(head, args) => [&**head]
            .into_iter()
            .chain(args)
            .for_each(|part| walk(part, visit)),
        ExprKind::Lambda(function) => walk_function(function, visit),
        ExprKind::Binary(_, a, b) | ExprKind::Range(a, b) => {
            [a, b].into_iter().for_each(|part| walk(part, visit))
        }
        ExprKind::Negate(inner) | ExprKind::Field(inner, _) => walk(inner, visit),
        ExprKind::If(test, yes, no) => [test, yes, no]
            .into_iter()
            .for_each(|part| walk(part, visit)),
        ExprKind::Match { subjects, arms, .. } => {
            subjects
                .iter()
                .chain(arms.iter().map(|arm| &arm.body))
                .for_each(|part| walk(part, visit));
        }
        ExprKind::Block(statements, last) => {
            for statement in statements {
                match statement {
                    Statement::Bind(_, value) => walk(value, visit),
                    Statement::Function { function, .. } => walk_function(function, visit),
                }
            }
            walk(last, visit);
        }
        ExprKind::Comprehension(element, qualifiers) => {
            walk_qualifiers(qualifiers, visit);
            walk(element, visit);
        }
        ExprKind::Record(fields) => fields.iter().for_each(|(_, value)| walk(value, visit)),
        ExprKind::Update(base, fields) => {
            walk(base, visit);
            fields.iter().for_each(|(_, value)| walk(value, visit));
        }
    }
}

pub fn is_exhaustive(_: &Expr) -> bool {
    false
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
        let fail = self.library_def("fail");
        let mut seen = FxHashSet::from_iter([root, self.library_def("out_of_memory")]);
        let mut pending = vec![root];
        let mut fails = false;
        while let Some(def) = pending.pop().filter(|_| !fails) {
            let Some(function) = &program.def(def).function else {
                fails |= def == fail;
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
                ExprKind::Match { .. } => fails |= !is_exhaustive(expr),
                _ => {}
            });
        }
        self.can_fail.insert(root, fails);
        fails
    }
}
