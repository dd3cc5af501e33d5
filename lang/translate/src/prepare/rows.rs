//! `for row in grid: row.sort()` changes `grid`. Such a loop goes over the positions instead, and
//! names each element by its place.

use super::{Changes, Program, build};
use crate::ast::{Expr, ExprKind, FunctionId, Language, Stmt, StmtKind, Var};
use crate::visit::{each_expr, rewrite_exprs, rewrite_stmts};

/// What a loop takes its elements from.
struct Rows {
    whole: Expr,
    element: Var,
    /// The loop's own name for the position or the key.
    key: Option<Expr>,
    is_keyed: bool,
    /// The first position, where the loop leaves some out.
    start: Option<Expr>,
}

pub(super) fn name_by_place(program: &mut Program) {
    let mut mentions = vec![0; program.variables.len()];
    for owner in program.owners() {
        count_mentions(program.body(owner), &mut mentions);
    }
    // A name that several loops use is each one's own, if nothing outside them mentions it.
    program.rewrite_bodies(|program, _, body| {
        let mut inside = vec![0; program.variables.len()];
        count_in_own_loops(body, &mut Vec::new(), &mut inside);
        for (all, inside) in mentions.iter_mut().zip(inside) {
            *all -= inside;
        }
    });
    program.rewrite_bodies(|program, owner, body| {
        // An inner loop's change of its element is a change of the outer one's.
        rewrite_stmts(body, &mut |stmt| {
            rewrite_loop(program, owner, stmt, &mentions)
        });
    });
}

pub(super) fn count_mentions(block: &[Stmt], counts: &mut [usize]) {
    each_expr(block, &mut |expr| {
        if let Some(var) = expr.as_var() {
            counts[var.0 as usize] += 1;
        }
    });
}

/// Counts the mentions of each variable inside a loop that binds it.
fn count_in_own_loops(block: &[Stmt], bound: &mut Vec<Var>, counts: &mut [usize]) {
    for stmt in block {
        let outer = bound.len();
        if let StmtKind::For { target, .. } = &stmt.kind {
            bound.extend(target.mentions());
        }
        for expr in stmt.exprs() {
            expr.walk(&mut |part| {
                if let Some(var) = part.as_var().filter(|var| bound.contains(var)) {
                    counts[var.0 as usize] += 1;
                }
            });
        }
        for inner in stmt.blocks() {
            count_in_own_loops(inner, bound, counts);
        }
        bound.truncate(outer);
    }
}

fn rows(language: Language, target: &Expr, iterable: &Expr) -> Option<Rows> {
    let mut start = None;
    let (whole, source) = match &iterable.kind {
        ExprKind::Slice(whole, bounds) if language == Language::Python => {
            let [Some(first), None, None] = &**bounds else {
                return None;
            };
            if !matches!(&first.kind, ExprKind::Int(digits) if !digits.starts_with('-')) {
                return None;
            }
            start = Some(first.clone());
            (&**whole, "")
        }
        ExprKind::Call(call) if call.keywords.is_empty() => {
            match (&call.callee.kind, &call.args[..]) {
                (ExprKind::Global(name), [whole]) if &**name == "enumerate" => (whole, "enumerate"),
                (ExprKind::Attribute(whole, name), []) => (&**whole, &**name),
                _ => return None,
            }
        }
        _ => (iterable, ""),
    };
    let (key, element) = match (source, &target.kind) {
        ("" | "values", _) => (None, target),
        ("enumerate" | "items" | "entries", ExprKind::Tuple(parts) | ExprKind::List(parts)) => {
            let [key, element] = &parts[..] else {
                return None;
            };
            (Some(key.as_var().map(|_| key.clone())?), element)
        }
        _ => return None,
    };
    Some(Rows {
        whole: whole.as_var().map(|_| whole.clone())?,
        element: element.as_var()?,
        key,
        start,
        is_keyed: language == Language::JavaScript || ["values", "items"].contains(&source),
    })
}

fn rewrite_loop(
    program: &mut Program,
    owner: Option<FunctionId>,
    stmt: &mut Stmt,
    outside: &[usize],
) {
    let StmtKind::For {
        target,
        iterable,
        body,
        otherwise,
        ..
    } = &mut stmt.kind
    else {
        return;
    };
    let Some(rows) = rows(program.language, target, iterable) else {
        return;
    };
    let changes = Changes::of(program, body);
    let mut fixed = rows.whole.mentions();
    fixed.extend(rows.key.iter().flat_map(Expr::mentions));
    let mut calls_function = false;
    each_expr(body, &mut |expr| {
        calls_function |= matches!(expr.kind, ExprKind::Function(_))
    });
    if !changes.mutated.contains(&rows.element)
        || changes.rebound.contains(&rows.element)
        || !changes.all().is_disjoint(&fixed)
        || outside.get(rows.element.0 as usize) != Some(&0)
        || !otherwise.is_empty()
        || calls_function
    {
        return;
    }
    let span = iterable.span;
    *target = match rows.key {
        Some(key) => key,
        None => build::var(program.declare("at", span, owner), span),
    };
    let place = build::index(rows.whole.clone(), target.clone());
    rewrite_exprs(body, &mut |expr| {
        if expr.as_var() == Some(rows.element) {
            expr.kind = place.kind.clone();
        }
    });
    *iterable = if rows.is_keyed {
        build::method(rows.whole, "keys", Vec::new())
    } else {
        let length = build::call_global("len", vec![rows.whole], span);
        build::call_global(
            "range",
            rows.start.into_iter().chain([length]).collect(),
            span,
        )
    };
}
