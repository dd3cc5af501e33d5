//! Turns JavaScript's `while (m = pattern.exec(text))`, whose pattern keeps its place between the
//! calls, into a loop over all the matches.

use std::collections::BTreeSet;

use super::{Changes, Definition, Program, build};
use crate::ast::{Assignment, CompareOp, Expr, ExprKind, Stmt, StmtKind, Var};
use crate::visit::each_expr;

pub(super) fn loop_over_matches(program: &mut Program) {
    let (mut seen, mut twice, mut often) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for owner in program.owners() {
        each_expr(program.body(owner), &mut |expr| {
            if let Some(var) = expr.as_var() {
                _ = seen.insert(var) || twice.insert(var) || often.insert(var);
            }
        });
    }
    // Such a pattern is named where it is made, and in the loop.
    let used_once = &twice - &often;
    program.rewrite_bodies(|program, _, body| rewrite_block(program, body, &used_once));
}

fn rewrite_block(program: &Program, block: &mut [Stmt], used_once: &BTreeSet<Var>) {
    let mut patterns = BTreeSet::new();
    for stmt in block {
        for inner in stmt.blocks_mut() {
            rewrite_block(program, inner, used_once);
        }
        patterns.extend(global_pattern(stmt).filter(|var| used_once.contains(var)));
        if let Some(kind) = over_matches(program, stmt, &patterns) {
            stmt.kind = kind;
        }
    }
}

/// The variable that a statement binds to a new pattern with the flag `g`.
fn global_pattern(stmt: &Stmt) -> Option<Var> {
    let (target, value) = stmt.as_binding()?;
    let flags = match &value.kind {
        ExprKind::Regex { flags, .. } => flags,
        ExprKind::Call(call) if call.callee.is_global("RegExp") => match &call.args.get(1)?.kind {
            ExprKind::Text(flags) => flags,
            _ => return None,
        },
        _ => return None,
    };
    target.as_var().filter(|_| flags.contains('g'))
}

/// The assignment in `m = ...` and in `(m = ...) !== null`.
fn tested_assignment(test: &Expr) -> Option<&Assignment> {
    match &test.kind {
        ExprKind::Assign(assignment) if assignment.op.is_none() => Some(assignment),
        ExprKind::Compare(first, links) => match &links[..] {
            [(CompareOp::Ne | CompareOp::LooseNe, other)]
                if matches!(other.kind, ExprKind::None) =>
            {
                tested_assignment(first).filter(|_| matches!(first.kind, ExprKind::Assign(_)))
            }
            _ => None,
        },
        _ => None,
    }
}

fn over_matches(program: &Program, stmt: &Stmt, patterns: &BTreeSet<Var>) -> Option<StmtKind> {
    let StmtKind::While {
        test, body, step, ..
    } = &stmt.kind
    else {
        return None;
    };
    let Assignment { target, value, .. } = tested_assignment(test)?;
    let ExprKind::Call(call) = &value.kind else {
        return None;
    };
    let (ExprKind::Attribute(pattern, name), [subject]) = (&call.callee.kind, &call.args[..])
    else {
        return None;
    };
    let text = subject.as_var()?;
    // Another function could change a text that is not this one's own.
    let is_shared =
        |function: &Definition| Changes::of(program, &function.body).all().contains(&text);
    if &**name != "exec"
        || !step.is_empty()
        || !patterns.contains(&pattern.as_var()?)
        || Changes::of(program, body).all().contains(&text)
        || program.functions.iter().any(is_shared)
    {
        return None;
    }
    let found = build::var(target.as_var()?, target.span);
    Some(StmtKind::For {
        scope: None,
        target: found.clone(),
        iterable: build::method(subject.clone(), "matchAll", vec![(**pattern).clone()]),
        body: body.clone(),
        otherwise: vec![build::assign(found, ExprKind::None.at(test.span))],
    })
}
