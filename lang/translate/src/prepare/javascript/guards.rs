//! What a test shows about the code under it: an array has an element to take, a key is there, or a
//! division leaves nothing. Each spares the translation a `Maybe` or a Float.

use std::collections::BTreeSet;
use std::slice::from_ref;

use super::{length_of, method_call};
use crate::ast::{BinaryOp, CompareOp, Expr, ExprKind, LogicOp, Stmt, StmtKind, UnaryOp, Var};
use crate::library::KNOWN_PRESENT;
use crate::prepare::build::{self, take};
use crate::prepare::{Changes, Program};
use crate::visit::{each_expr, each_stmt, rewrite_exprs, rewrite_stmts};

enum Fact {
    Filled(Expr),
    /// The dividend and the divisor.
    Divides(Expr, Expr),
    /// The object or the `Map`, and the key.
    HasKey(Expr, Expr),
}

impl Fact {
    fn mentions(&self) -> BTreeSet<Var> {
        match self {
            Fact::Filled(array) => array.mentions(),
            Fact::Divides(a, b) | Fact::HasKey(a, b) => &a.mentions() | &b.mentions(),
        }
    }
}

pub(super) fn use_tests(program: &mut Program) {
    program.rewrite_bodies(|program, _, body| {
        rewrite_stmts(body, &mut |stmt| {
            let (test, blocks) = match &mut stmt.kind {
                StmtKind::If { test, yes, no } => (test, vec![(true, yes), (false, no)]),
                StmtKind::While { test, body, .. } => (test, vec![(true, body)]),
                StmtKind::For {
                    target,
                    iterable,
                    body,
                    ..
                } => {
                    skip_removed_keys(program, target, iterable, body);
                    if let Some(fact) = listed_key(program, target, iterable, body) {
                        in_block(program, &fact, body);
                    }
                    return;
                }
                _ => return,
            };
            for (outcome, block) in blocks {
                for fact in lasting_facts(program, test, outcome) {
                    in_block(program, &fact, block);
                }
            }
        });
        rewrite_exprs(body, &mut |expr| {
            let ExprKind::Conditional(parts) = &mut expr.kind else {
                return;
            };
            let [test, yes, no] = &mut **parts;
            for (outcome, branch) in [(true, yes), (false, no)] {
                for fact in lasting_facts(program, test, outcome) {
                    in_exprs(program, &fact, vec![&mut *branch]);
                }
            }
        });
    });
}

/// `for (key in object)` passes over a key that an earlier turn has removed.
fn skip_removed_keys(program: &Program, key: &Expr, keys: &Expr, body: &mut Vec<Stmt>) {
    let ExprKind::Call(call) = &keys.kind else {
        return;
    };
    // The reader has made the call from the word `in`, which stands before the object.
    let ([whole], false) = (&call.args[..], keys.span.contains(call.callee.span)) else {
        return;
    };
    let changes = Changes::of(program, body);
    let mut may_remove = false;
    each_stmt(body, &mut |stmt| {
        may_remove |= matches!(stmt.kind, StmtKind::Delete(_));
        for expr in stmt.exprs() {
            may_remove |= !Changes::of_expr(program, expr)
                .mutated
                .is_disjoint(&whole.mentions());
        }
    });
    let is_changed = whole
        .root()
        .is_some_and(|it| changes.mutated.contains(&it) && !changes.rebound.contains(&it));
    if call.callee.is_global("Object.keys") && is_changed && may_remove {
        let is_there = build::compare(key.clone(), CompareOp::In, whole.clone());
        *body = vec![build::branch(is_there, std::mem::take(body), Vec::new())];
    }
}

/// In `for (key in object)` the key is there, unless the loop changes the object.
fn listed_key(program: &Program, key: &Expr, keys: &Expr, body: &[Stmt]) -> Option<Fact> {
    let ExprKind::Call(call) = &keys.kind else {
        return None;
    };
    let fact = Fact::HasKey(call.args.first()?.clone(), key.clone());
    let is_steady = Changes::of(program, body)
        .all()
        .is_disjoint(&fact.mentions());
    (call.callee.is_global("Object.keys") && is_steady).then_some(fact)
}

fn lasting_facts(program: &Program, test: &Expr, outcome: bool) -> Vec<Fact> {
    let changed = Changes::of_expr(program, test).all();
    let mut found = facts(test, outcome);
    found.retain(|fact| fact.mentions().is_disjoint(&changed));
    found
}

fn facts(test: &Expr, outcome: bool) -> Vec<Fact> {
    match &test.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => facts(inner, !outcome),
        ExprKind::Logic(op @ (LogicOp::And | LogicOp::Or), left, right)
            if outcome == (*op == LogicOp::And) =>
        {
            [left, right]
                .into_iter()
                .flat_map(|it| facts(it, outcome))
                .collect()
        }
        ExprKind::Compare(left, links) => {
            let (op, right) = &links[0];
            compared(left, *op, right, outcome).into_iter().collect()
        }
        _ if outcome => shown_by_truth(test).into_iter().collect(),
        _ => Vec::new(),
    }
}

fn shown_by_truth(test: &Expr) -> Option<Fact> {
    if let Some((whole, "has" | "hasOwnProperty", [key])) = method_call(test) {
        return Some(Fact::HasKey(whole.clone(), key.clone()));
    }
    length_of(test)
        .map(|array| Fact::Filled(array.clone()))
        .or_else(|| found_key(test))
}

fn found_key(read: &Expr) -> Option<Fact> {
    let (whole, key) = lookup(read)?;
    Some(Fact::HasKey(whole.clone(), key.clone()))
}

fn lookup(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match (&expr.kind, method_call(expr)) {
        (ExprKind::Index(whole, key), _) => Some((whole, key)),
        (_, Some((map, "get", [key]))) => Some((map, key)),
        _ => None,
    }
}

fn remainder(expr: &Expr) -> Option<Fact> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Mod, a, b) => Some(Fact::Divides((**a).clone(), (**b).clone())),
        _ => None,
    }
}

fn compared(left: &Expr, op: CompareOp, right: &Expr, outcome: bool) -> Option<Fact> {
    let is_equal = match op {
        CompareOp::Eq | CompareOp::LooseEq => outcome,
        CompareOp::Ne | CompareOp::LooseNe => !outcome,
        CompareOp::In if outcome => return Some(Fact::HasKey(right.clone(), left.clone())),
        CompareOp::Gt if outcome && matches!(right.kind, ExprKind::Int(_)) => {
            return Some(Fact::Filled(length_of(left)?.clone()));
        }
        _ => return None,
    };
    let is_zero = matches!(&right.kind, ExprKind::Int(digits) if digits == "0");
    match is_equal {
        true if is_zero => remainder(left),
        false if is_zero => Some(Fact::Filled(length_of(left)?.clone())),
        false if matches!(right.kind, ExprKind::Undefined) => found_key(left),
        _ => None,
    }
}

/// Uses a fact up to the first statement that may end it.
fn in_block(program: &Program, fact: &Fact, block: &mut [Stmt]) {
    if matches!(fact, Fact::HasKey(..)) && tests_type(block) {
        return;
    }
    for stmt in block {
        let changed = Changes::of(program, from_ref(stmt)).all();
        let is_last = !changed.is_disjoint(&fact.mentions());
        if let (
            Fact::Divides(a, b),
            StmtKind::Update {
                target,
                op: BinaryOp::Div,
                value,
            },
        ) = (fact, &stmt.kind)
            && a.is_same(target)
            && b.is_same(value)
        {
            let quotient =
                ExprKind::Binary(BinaryOp::Div, Box::new(a.clone()), Box::new(b.clone()));
            stmt.kind = build::assign(a.clone(), quotient.at(stmt.span)).kind;
        }
        let holds_inside = match &mut stmt.kind {
            StmtKind::While { .. } | StmtKind::For { .. } if is_last => false,
            StmtKind::Assign { value, .. } | StmtKind::Update { value, .. } => {
                in_exprs(program, fact, vec![value])
            }
            StmtKind::Delete(_) | StmtKind::For { .. } => true,
            _ => in_exprs(program, fact, stmt.exprs_mut()),
        };
        if holds_inside {
            for inner in stmt.blocks_mut() {
                in_block(program, fact, inner);
            }
        }
        if is_last {
            return;
        }
    }
}

/// A lookup must stay as it is written for such a test to tell about it.
fn tests_type(block: &[Stmt]) -> bool {
    let mut is_found = false;
    each_expr(block, &mut |expr| {
        is_found |= matches!(expr.kind, ExprKind::Unary(UnaryOp::TypeOf, _))
            || expr.is_global("Array.isArray");
    });
    is_found
}

/// Gives whether the fact still holds after them.
fn in_exprs(program: &Program, fact: &Fact, exprs: Vec<&mut Expr>) -> bool {
    let vars = fact.mentions();
    let changes = |expr: &&mut Expr| Changes::of_expr(program, expr).all();
    let holds = exprs.iter().all(|it| changes(it).is_disjoint(&vars));
    if let [_] = &exprs[..] {
        for expr in exprs {
            in_expr(program, fact, expr, holds);
        }
    }
    holds
}

fn in_expr(program: &Program, fact: &Fact, expr: &mut Expr, holds: bool) {
    match fact {
        Fact::Filled(array) => {
            // The taking must be all that touches the array.
            let mut count = 0;
            expr.walk(&mut |it| count += usize::from(it.is_same(array)));
            if count == 1 && array.as_var().is_some() {
                mark_takings(array, expr);
            }
        }
        _ if holds => rewrite_reads(fact, expr),
        // `map.set(key, map.get(key) + 1)` reads before it changes.
        _ => {
            if let ExprKind::Call(call) = &mut expr.kind
                && call.callee.is_same(&call.callee)
                && call
                    .args
                    .iter()
                    .all(|it| Changes::of_expr(program, it).all().is_empty())
            {
                call.args.iter_mut().for_each(|it| rewrite_reads(fact, it));
            }
        }
    }
}

fn mark_takings(array: &Expr, expr: &mut Expr) {
    let is_taking =
        matches!(method_call(expr), Some((own, "pop" | "shift", [])) if own.is_same(array));
    let span = expr.span;
    match &mut expr.kind {
        ExprKind::Call(call) if is_taking => {
            call.keywords = vec![(KNOWN_PRESENT.into(), ExprKind::Bool(true).at(span))];
        }
        _ => expr
            .children_mut()
            .into_iter()
            .for_each(|it| mark_takings(array, it)),
    }
}

fn rewrite_reads(fact: &Fact, expr: &mut Expr) {
    let wrapper = match (fact, &expr.kind) {
        (Fact::Divides(a, b), ExprKind::Binary(BinaryOp::Div, x, y))
            if a.is_same(x) && b.is_same(y) =>
        {
            "Math.trunc"
        }
        (Fact::HasKey(whole, key), _)
            if lookup(expr).is_some_and(|it| whole.is_same(it.0) && key.is_same(it.1)) =>
        {
            KNOWN_PRESENT
        }
        // What is changed in place, or may be, must stay a place.
        (_, ExprKind::Assign(_) | ExprKind::Attribute(..) | ExprKind::Index(..)) => return,
        _ => {
            return expr
                .children_mut()
                .into_iter()
                .for_each(|it| rewrite_reads(fact, it));
        }
    };
    let span = expr.span;
    *expr = build::call_global(wrapper, vec![take(expr)], span);
}
