//! `row = grid[i]` and then `row[j] = 0` change `grid`. Where such a name is only short for its
//! place, the place stands for it.

use super::rows::count_mentions;
use super::{Changes, Program, build};
use crate::ast::{Expr, ExprKind, Stmt, StmtKind};
use crate::visit::{each_expr, rewrite_exprs};

pub(super) fn name_by_place(program: &mut Program) {
    let mut mentions = vec![0; program.variables.len()];
    for owner in program.owners() {
        count_mentions(program.body(owner), &mut mentions);
    }
    program.rewrite_bodies(|program, _, body| rewrite_block(program, body, &mentions));
}

fn rewrite_block(program: &Program, block: &mut Vec<Stmt>, mentions: &[usize]) {
    for position in (0..block.len()).rev() {
        for inner in block[position].blocks_mut() {
            rewrite_block(program, inner, mentions);
        }
        let (own, rest) = block.split_at_mut(position + 1);
        let StmtKind::Assign { target, value } = &own[position].kind else {
            continue;
        };
        let (Some(alias), Some(place)) = (target.as_var(), place_of(value)) else {
            continue;
        };
        let (mut uses, mut calls_function) = (0, false);
        let is_named = |stmt: &Stmt| {
            let mut is_named = false;
            each_expr(std::slice::from_ref(stmt), &mut |expr| {
                is_named |= expr.as_var() == Some(alias)
            });
            is_named
        };
        let end = rest.iter().rposition(is_named).map_or(0, |last| last + 1);
        let scope = &mut rest[..end];
        each_expr(scope, &mut |expr| {
            uses += usize::from(expr.as_var() == Some(alias));
            calls_function |= matches!(expr.kind, ExprKind::Function(_));
        });
        let changes = Changes::of(program, scope);
        // A change of a whole variable leaves it the same collection, but may move its parts.
        let is_moved = |var| {
            changes.rebound.contains(var)
                || place.as_var().is_none() && changes.mutated.contains(var)
        };
        if !changes.mutated.contains(&alias)
            || changes.rebound.contains(&alias)
            || uses + 1 != mentions[alias.0 as usize]
            || calls_function
            || place.mentions().iter().any(is_moved)
        {
            continue;
        }
        rewrite_exprs(scope, &mut |expr| {
            if expr.as_var() == Some(alias) {
                expr.kind = place.kind.clone();
            }
        });
        if matches!(value.kind, ExprKind::Call(_)) {
            block[position] = build::run(value.clone());
        } else {
            block.remove(position);
        }
    }
}

/// The place that an expression reads, if its keys are names or literals.
fn place_of(value: &Expr) -> Option<Expr> {
    match &value.kind {
        ExprKind::Var(_) => Some(value.clone()),
        ExprKind::Index(whole, key)
            if key.children().is_empty() && !matches!(whole.kind, ExprKind::Call(_)) =>
        {
            place_of(whole).map(|_| value.clone())
        }
        ExprKind::Call(call) => match (&call.callee.kind, &call.args[..]) {
            (ExprKind::Attribute(whole, name), [key, _]) if &**name == "setdefault" => {
                place_of(&build::index((**whole).clone(), key.clone()))
            }
            _ => None,
        },
        _ => None,
    }
}
