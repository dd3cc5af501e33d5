//! A list to which a loop moves its own elements, as the merging of intervals does.
//!
//! Such a list holds each element once, and none that a later turn will get. So the loop may change
//! the elements through it. Whatever else holds them goes stale as usual.

use super::Translator;
use super::sharing::Vars;
use crate::ast::{Expr, ExprKind, Stmt, StmtKind, Var};
use crate::prepare::{Changes, is_comment};
use crate::types::{Sequence, Type};
use crate::visit::each_stmt;

/// The list to which a statement adds just this variable.
fn added_to(stmt: &Stmt, element: Var) -> Option<Var> {
    let StmtKind::Expr(Expr {
        kind: ExprKind::Call(call),
        ..
    }) = &stmt.kind
    else {
        return None;
    };
    let (ExprKind::Attribute(list, name), [only]) = (&call.callee.kind, &call.args[..]) else {
        return None;
    };
    let adds = ["append", "push"].contains(&&**name) && only.as_var() == Some(element);
    list.as_var().filter(|_| adds)
}

/// The lists that get the element, on the path through a block that adds it most often.
fn additions(block: &[Stmt], element: Var) -> Vec<Var> {
    let of_stmt = |stmt: &Stmt| match &stmt.kind {
        StmtKind::If { yes, no, .. } => {
            std::cmp::max_by_key(additions(yes, element), additions(no, element), Vec::len)
        }
        _ => added_to(stmt, element).into_iter().collect(),
    };
    block.iter().flat_map(of_stmt).collect()
}

fn is_int(expr: &Expr, digits: &str) -> bool {
    matches!(&expr.kind, ExprKind::Int(own) if own == digits)
}

/// The `xs` of `xs[1:]` or `xs.slice(1)`.
fn rest_of(iterable: &Expr) -> Option<Var> {
    match &iterable.kind {
        ExprKind::Slice(whole, bounds) => match &**bounds {
            [Some(start), None, None] if is_int(start, "1") => whole.as_var(),
            _ => None,
        },
        ExprKind::Call(call) => match (&call.callee.kind, &call.args[..]) {
            (ExprKind::Attribute(whole, name), [start])
                if &**name == "slice" && is_int(start, "1") =>
            {
                whole.as_var()
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether a statement is `list = [whole[0]]`.
fn takes_first(stmt: &Stmt, list: Var, whole: Var) -> bool {
    let StmtKind::Assign { target, value } = &stmt.kind else {
        return false;
    };
    let ExprKind::List(parts) = &value.kind else {
        return false;
    };
    let is_first = |part: &Expr| matches!(&part.kind, ExprKind::Index(of, at) if of.as_var() == Some(whole) && is_int(at, "0"));
    target.as_var() == Some(list) && matches!(&parts[..], [only] if is_first(only))
}

/// The statement just before the loop over this very expression.
fn before_loop<'a>(block: &'a [Stmt], wanted: &Expr) -> Option<&'a Stmt> {
    let mut previous = None;
    for stmt in block.iter().filter(|it| !is_comment(it)) {
        sno_budget::checkpoint();
        if matches!(&stmt.kind, StmtKind::For { iterable, .. } if iterable.id == wanted.id) {
            return previous;
        }
        if let Some(found) = stmt
            .blocks()
            .into_iter()
            .find_map(|it| before_loop(it, wanted))
        {
            return Some(found);
        }
        previous = Some(stmt);
    }
    None
}

impl Translator<'_> {
    /// `holders` are those of the iterable, which has the type `ty`.
    pub(super) fn collector(
        &self,
        target: &Expr,
        iterable: &Expr,
        body: &[Stmt],
        ty: &Type,
        holders: &Vars,
    ) -> Option<Var> {
        let element = target.as_var()?;
        let [list] = additions(body, element)[..] else {
            return None;
        };
        let is_flat = ty.is_sequence(Sequence::List)
            && self.changeable(ty, 2).is_empty()
            && !ty.has(&|part| *part == Type::Any);
        let changes = Changes::of(self.program, body);
        let is_kept = !changes.rebound.contains(&list) && !changes.rebound.contains(&element);
        let starts_apart = || {
            let owner = self.program.body(self.program.variable(list).owner);
            let start = before_loop(owner, iterable).zip(rest_of(iterable));
            !holders.contains(&list)
                || start.is_some_and(|(stmt, whole)| takes_first(stmt, list, whole))
        };
        (is_flat && is_kept && self.only_collects(body, list, element) && starts_apart())
            .then_some(list)
    }

    /// Whether a block changes the list only by adding the element, and by setting parts of its elements.
    fn only_collects(&self, body: &[Stmt], list: Var, element: Var) -> bool {
        let mut is_plain = true;
        each_stmt(body, &mut |stmt| {
            let changes = || {
                Changes::of(self.program, std::slice::from_ref(stmt))
                    .mutated
                    .contains(&list)
            };
            let is_calm = || {
                let mut exprs = stmt.exprs().into_iter();
                exprs.all(|it| !Changes::of_expr(self.program, it).mutated.contains(&list))
            };
            is_plain &= match &stmt.kind {
                StmtKind::If { .. } => is_calm(),
                StmtKind::Assign { target, .. } | StmtKind::Update { target, .. }
                    if target.root() == Some(list) =>
                {
                    let owner = target.children().first().copied();
                    owner.is_some_and(|it| matches!(it.kind, ExprKind::Index(..))) && is_calm()
                }
                _ => added_to(stmt, element) == Some(list) || !changes(),
            };
        });
        is_plain
    }
}
