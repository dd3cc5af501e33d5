//! JavaScript's callbacks. One that changes a variable around it becomes the body of a loop.

use crate::ast::{
    Call, CompareOp, Expr, ExprKind, Function, FunctionId, Language, Stmt, StmtKind, UnaryOp, Var,
};
use crate::library::POSITIONS;
use crate::prepare::build::{self, assign, branch, method, not, run};
use crate::prepare::calls::{flatten_blocks, replace_returns};
use crate::prepare::{Changes, Program};
use crate::visit::{Jumps, each_stmt, rewrite_exprs, rewrite_stmts};

const TESTING: &[&str] = &["filter", "some", "every", "find", "findIndex"];
const OTHERS: &[&str] = &["map", "flatMap", "forEach", "reduce"];

/// The receiver, the name and the lambda of a call such as `xs.map(x => ...)`.
fn parts(call: &Call) -> Option<(&Expr, &str, &Function)> {
    let ExprKind::Attribute(receiver, name) = &call.callee.kind else {
        return None;
    };
    let ExprKind::Lambda(lambda) = &call.args.first()?.kind else {
        return None;
    };
    let is_known = TESTING.contains(&&**name) || OTHERS.contains(&&**name);
    is_known.then_some((receiver, name, lambda))
}

/// Names the array by its variable in place of a third parameter, and reduces a test to its truth.
pub(in crate::prepare) fn simplify(program: &Program, call: &mut Call) {
    let Some((receiver, name, lambda)) = parts(call) else {
        return;
    };
    let is_test = TESTING.contains(&name);
    let position = if name == "reduce" { 3 } else { 2 };
    let third = lambda
        .params
        .get(position)
        .and_then(|it| it.target.as_var());
    let mut names = third.zip(receiver.as_var());
    if let Some((param, array)) = names {
        let rebound = Changes::of(program, &lambda.body).rebound;
        if rebound.contains(&param)
            || rebound.contains(&array)
            || lambda.params.len() > position + 1
        {
            names = None;
        }
    }
    let ExprKind::Lambda(lambda) = &mut call.args[0].kind else {
        return;
    };
    if let Some((param, array)) = names {
        lambda.params.pop();
        rewrite_exprs(&mut lambda.body, &mut |expr| {
            if expr.as_var() == Some(param) {
                expr.kind = ExprKind::Var(array);
            }
        });
    }
    if is_test {
        keep_truth(&mut lambda.body);
    }
}

fn keep_truth(block: &mut [Stmt]) {
    for stmt in block {
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| keep_truth(inner));
        if let StmtKind::Return(Some(value)) = &mut stmt.kind
            && matches!(value.kind, ExprKind::Logic(..) | ExprKind::Index(..))
        {
            *value = not(not(build::take(value)));
        }
    }
}

/// Whether a call is one that `as_loop` spells out.
pub(in crate::prepare) fn needs_loop(program: &Program, call: &Call) -> bool {
    let Some((_, name, lambda)) = parts(call) else {
        return false;
    };
    let leading = usize::from(name == "reduce");
    if program.language != Language::JavaScript
        || call.args.len() != leading + 1
        || !(leading..=leading + 2).contains(&lambda.params.len())
    {
        return false;
    }
    let mut returns_from_loop = false;
    each_stmt(&lambda.body, &mut |inner| {
        let is_loop = matches!(inner.kind, StmtKind::While { .. } | StmtKind::For { .. });
        returns_from_loop |= is_loop && Jumps::of(std::slice::from_ref(inner)).returns;
    });
    let changes = Changes::of(program, &lambda.body);
    let mut params = lambda.params.iter().filter_map(|it| it.target.as_var());
    let loses_element = TESTING.contains(&name) && params.any(|it| changes.rebound.contains(&it));
    let is_outer = |var: &Var| !call.args[0].span.contains(program.variable(*var).span);
    !returns_from_loop && !loses_element && changes.all().iter().any(is_outer)
}

/// The statements that do what a call does, and its value after them.
pub(in crate::prepare) fn as_loop(
    program: &mut Program,
    owner: Option<FunctionId>,
    call: &Call,
) -> Option<(Vec<Stmt>, Expr)> {
    if !needs_loop(program, call) {
        return None;
    }
    let (receiver, name, lambda) = parts(call)?;
    let span = call.callee.span;
    let changes = Changes::of(program, &lambda.body);
    let mut changed = changes.mutated;
    changed.retain(|it| !changes.rebound.contains(it));
    let mut fresh = |name: &str| build::var(program.declare(name, span, owner), span);
    let mut params = lambda.params.iter().map(|it| it.target.clone());
    let result = match name {
        "reduce" => params.next()?,
        _ => fresh("result"),
    };
    let element = params.next().unwrap_or_else(|| fresh("x"));
    let mut position = params.next();
    let is_changing = receiver.as_var().is_some_and(|it| changed.contains(&it));
    if (name == "findIndex" || is_changing) && position.is_none() {
        position = Some(fresh("i"));
    }
    let push = |value: Expr| run(method(result.clone(), "push", vec![value]));
    let stop_with = |test: Expr, outcome: Expr| {
        let found = vec![assign(result.clone(), outcome), StmtKind::Break.at(span)];
        branch(test, found, Vec::new())
    };
    let boolean = |value: bool| ExprKind::Bool(value).at(span);
    let use_value = |value: Expr| match (name, &position) {
        ("map" | "flatMap", _) => push(value),
        ("filter", _) => branch(value, vec![push(element.clone())], Vec::new()),
        ("some", _) => stop_with(value, boolean(true)),
        ("every", _) => stop_with(not(value), boolean(false)),
        ("find", _) => stop_with(value, element.clone()),
        ("findIndex", Some(position)) => stop_with(value, position.clone()),
        ("reduce", _) => assign(result.clone(), value),
        _ => run(value),
    };
    let mut body = lambda.body.clone();
    body.push(StmtKind::Return(None).at(span));
    if let Some(end) = body
        .iter()
        .position(|it| matches!(it.kind, StmtKind::Return(_)))
    {
        body.truncate(end + 1);
    }
    replace_returns(&mut body, &|value, at| {
        let value = value.unwrap_or(ExprKind::Undefined.at(at));
        vec![use_value(value), StmtKind::Continue.at(at)]
    });
    flatten_blocks(&mut body);
    body.pop();
    // `return total` in a fold leaves the total as it is.
    rewrite_stmts(&mut body, &mut |stmt| {
        if matches!(&stmt.kind, StmtKind::Assign { target, value } if target.as_var().is_some() && target.as_var() == value.as_var())
        {
            stmt.kind = StmtKind::Block(Vec::new());
        }
    });
    flatten_blocks(&mut body);
    let first = match name {
        "reduce" => call.args[1].clone(),
        "some" | "every" => boolean(name == "every"),
        "find" | "forEach" => ExprKind::Undefined.at(span),
        "findIndex" => {
            ExprKind::Unary(UnaryOp::Minus, Box::new(ExprKind::Int("1".into()).at(span))).at(span)
        }
        _ => ExprKind::List(Vec::new()).at(span),
    };
    let all = |source: &str| method(receiver.clone(), source, Vec::new());
    let each = match position {
        // The positions are those at the start, and each element is read at its turn.
        Some(position) if is_changing => {
            let length = ExprKind::Attribute(Box::new(receiver.clone()), "length".into());
            let is_there = ExprKind::Compare(
                Box::new(position.clone()),
                vec![(CompareOp::Lt, length.at(span))],
            );
            body.insert(
                0,
                assign(element, build::index(receiver.clone(), position.clone())),
            );
            let gone = match name {
                "forEach" | "filter" | "some" | "every" | "reduce" | "flatMap" => Vec::new(),
                _ => vec![
                    StmtKind::Raise(ExprKind::Text("the array has shrunk".into()).at(span))
                        .at(span),
                ],
            };
            build::each(
                position,
                all(POSITIONS),
                vec![branch(is_there.at(span), body, gone)],
            )
        }
        Some(position) => build::each(
            ExprKind::List(vec![position, element]).at(span),
            all("entries"),
            body,
        ),
        None => build::each(element, all("values"), body),
    };
    Some(match name {
        "forEach" => (vec![each], first),
        "flatMap" => (
            vec![assign(result.clone(), first), each],
            method(result, "flat", Vec::new()),
        ),
        _ => (vec![assign(result.clone(), first), each], result),
    })
}
