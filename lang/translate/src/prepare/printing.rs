//! Which functions print. When such a function is called shows, so its calls must keep their order.

use super::Program;
use crate::ast::{Collection, Expr, ExprKind, StmtKind};
use crate::library::has_effect;
use crate::refusal::Refusal;
use crate::visit::{each_expr, each_stmt};

/// Each reads its argument at once, and in one go.
const EAGER: &[&str] = &[
    "all", "any", "dict", "extend", "join", "list", "max", "min", "next", "set", "sorted", "sum",
    "tuple",
];

pub(super) fn find(program: &mut Program) {
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for id in program.function_ids() {
            let mut prints = false;
            each_expr(&program.function(id).body, &mut |expr| {
                prints |= program.is_printer(expr)
            });
            is_growing |= prints && !program.function(id).prints;
            program.functions[id.0 as usize].prints = prints;
        }
    }
}

impl Program {
    fn is_printer(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Function(id) => self.function(*id).prints,
            ExprKind::Global(name) => has_effect(name),
            _ => false,
        }
    }

    /// Whether it names a function that prints, other than as that very name.
    pub(super) fn prints(&self, expr: &Expr) -> bool {
        let mut prints = false;
        expr.walk(&mut |part| prints |= !std::ptr::eq(part, expr) && self.is_printer(part));
        prints
    }
}

/// Python's iterators do their work as they are read, and their translations at once.
pub(super) fn check_iterators(program: &Program) -> Result<(), Refusal> {
    let mut first = None;
    for owner in program.owners() {
        let body = program.body(owner);
        let mut read_at_once: Vec<&Expr> = Vec::new();
        each_expr(body, &mut |expr| {
            let is_read = read_at_once.iter().any(|it| std::ptr::eq(*it, expr));
            if !is_read && is_lazy(expr) && program.prints(expr) {
                first.get_or_insert(expr.span);
            }
            if let ExprKind::Call(call) = &expr.kind
                && let ExprKind::Global(name) | ExprKind::Attribute(_, name) = &call.callee.kind
                && EAGER.contains(&&**name)
            {
                let stops_early = ["all", "any", "next"].contains(&&**name);
                let is_exact =
                    |arg: &&Expr| !stops_early || matches!(arg.kind, ExprKind::Comprehension(_));
                read_at_once.extend(call.args.first().filter(is_exact));
            }
        });
        // A generator function now ends by giving `iter` of all that it has yielded.
        each_stmt(body, &mut |stmt| {
            if let StmtKind::Return(Some(Expr {
                kind: ExprKind::Call(call),
                span,
                ..
            })) = &stmt.kind
                && call.callee.is_global("iter")
                && owner.is_some_and(|id| program.function(id).prints)
            {
                first.get_or_insert(*span);
            }
        });
    }
    first.map_or(Ok(()), |span| {
        Err(Refusal::new(
            span,
            "An iterator that prints as it is read has no translation",
            "A list is built at once. Print in the loop that reads it, with `for_each`.",
        ))
    })
}

fn is_lazy(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Comprehension(comprehension) => comprehension.kind == Collection::Generator,
        ExprKind::Call(call) => {
            matches!(&call.callee.kind, ExprKind::Global(name) if ["map", "filter"].contains(&&**name) || name.starts_with("itertools."))
        }
        _ => false,
    }
}
