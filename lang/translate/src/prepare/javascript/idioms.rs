//! The idioms that reach a collection by a detour, as what they come to.

use super::method_call;
use crate::ast::{Assignment, CompareOp, Expr, ExprKind, Language, LogicOp, Stmt, StmtKind};
use crate::library::is_changing_method;
use crate::prepare::build::{self, take};
use crate::visit::{rewrite_exprs, rewrite_stmts};

pub(super) fn spell_out(body: &mut [Stmt]) {
    rewrite_exprs(body, &mut |expr| {
        spread_applied(expr);
        take_first(expr);
        reach_receiver(expr);
        if let ExprKind::Assign(assignment) = &mut expr.kind {
            index_found(&mut assignment.target);
        }
        let is_change =
            method_call(expr).is_some_and(|it| is_changing_method(Language::JavaScript, it.1));
        if is_change && let ExprKind::Call(call) = &mut expr.kind {
            index_found(&mut call.callee);
        }
    });
    rewrite_stmts(body, &mut |stmt| {
        if let StmtKind::Assign { target, value } = &stmt.kind
            && let Some(filling) = filled_in(target, value)
        {
            stmt.kind = StmtKind::Expr(filling);
        }
        if let StmtKind::Assign { target, .. } | StmtKind::Update { target, .. } = &mut stmt.kind {
            index_found(target);
        }
    });
}

/// `Math.max.apply(null, xs)` is `Math.max(...xs)`.
fn spread_applied(expr: &mut Expr) {
    let ExprKind::Call(call) = &mut expr.kind else {
        return;
    };
    let [this, all] = &call.args[..] else { return };
    let method = |name: &str| ExprKind::Attribute(Box::new(this.clone()), name.into());
    call.callee.kind = match &call.callee.kind {
        ExprKind::Global(path) => match path.strip_suffix(".apply") {
            Some(name) if this.children().is_empty() && !name.contains(".prototype.") => {
                ExprKind::Global(name.into())
            }
            Some("Array.prototype.concat") => method("concat"),
            Some("Array.prototype.push") => method("push"),
            _ => return,
        },
        ExprKind::Attribute(function, apply) if &**apply == "apply" => match &function.kind {
            ExprKind::Attribute(owner, name) if owner.is_same(this) => method(name),
            _ => return,
        },
        _ => return,
    };
    call.args = vec![ExprKind::Spread(Box::new(all.clone())).at(all.span)];
}

/// `map.keys().next().value` is the first key, or `undefined`.
fn take_first(expr: &mut Expr) {
    if let ExprKind::Attribute(step, name) = &expr.kind
        && &**name == "value"
        && let Some((iterator, "next", [])) = method_call(step)
        && let Some((_, "keys" | "values" | "entries", [])) = method_call(iterator)
    {
        let all = build::call_global("Array.from", vec![iterator.clone()], expr.span);
        expr.kind = build::method(all, "at", vec![ExprKind::Int("0".into()).at(expr.span)]).kind;
    }
}

/// `place = place || first` assigns only where the place has nothing yet.
fn filled_in(place: &Expr, value: &Expr) -> Option<Expr> {
    let ExprKind::Logic(op, old, first) = &value.kind else {
        return None;
    };
    if place.as_var().is_some() || !place.is_same(old) {
        return None;
    }
    let assignment = Assignment {
        target: place.clone(),
        op: None,
        value: (**first).clone(),
        gives_old: false,
    };
    unless_filled(
        *op,
        place,
        ExprKind::Assign(Box::new(assignment)).at(value.span),
    )
}

fn unless_filled(op: LogicOp, place: &Expr, assignment: Expr) -> Option<Expr> {
    let span = assignment.span;
    let test = match op {
        LogicOp::And => return None,
        LogicOp::Or => place.clone(),
        LogicOp::Coalesce => {
            let link = (CompareOp::LooseNe, ExprKind::None.at(span));
            ExprKind::Compare(Box::new(place.clone()), vec![link]).at(span)
        }
    };
    Some(ExprKind::Logic(LogicOp::Or, Box::new(test), Box::new(assignment)).at(span))
}

/// `(groups[key] ||= []).push(x)` and `(test ? xs : ys).push(x)` change places.
fn reach_receiver(expr: &mut Expr) {
    let Some((receiver, name, args)) = method_call(expr) else {
        return;
    };
    if !is_changing_method(Language::JavaScript, name) {
        return;
    }
    let on = |place: &Expr| Expr {
        span: expr.span,
        ..build::method(place.clone(), name, args.to_vec())
    };
    let (place, filling) = match &receiver.kind {
        // The arguments are written twice, so none may hold more such calls.
        ExprKind::Conditional(parts) if args.iter().all(|it| it.is_same(it)) => {
            let [test, yes, no] = &**parts;
            expr.kind = ExprKind::Conditional(Box::new([test.clone(), on(yes), on(no)]));
            return;
        }
        ExprKind::Assign(inner) if inner.op.is_none() => {
            (&inner.target, filled_in(&inner.target, &inner.value))
        }
        ExprKind::Logic(op, place, second) => match &second.kind {
            ExprKind::Assign(inner) if inner.op.is_none() && inner.target.is_same(place) => {
                (&**place, unless_filled(*op, place, (**second).clone()))
            }
            _ => return,
        },
        _ => return,
    };
    if let Some(filling) = filling {
        expr.kind = ExprKind::Sequence(vec![filling, on(place)]);
    }
}

/// `map.get(key).count++` changes the entry where it lies.
fn index_found(place: &mut Expr) {
    let (ExprKind::Index(whole, _) | ExprKind::Attribute(whole, _)) = &mut place.kind else {
        return;
    };
    if let ExprKind::Call(call) = &mut whole.kind
        && let ExprKind::Attribute(map, name) = &mut call.callee.kind
        && let ("get", [key]) = (&**name, &mut call.args[..])
    {
        **whole = build::index(take(map), take(key));
    }
    index_found(whole);
}
