//! Gives each call of a named function exactly its arguments, and spells out the forms that are
//! others in disguise: `forEach`, generators, and functions that change their first argument.

use super::{Changes, Definition, Program, build};
use crate::ast::{Call, Expr, ExprKind, Function, FunctionId, Language, Span, Stmt, StmtKind};
use crate::library::{changes_first_argument, is_changing_method};
use crate::refusal::Refusal;
use crate::visit::{Jumps, each_expr, each_stmt, rewrite_exprs, rewrite_stmts};

pub(super) fn normalise(program: &mut Program) -> Result<(), Refusal> {
    let mut refusal = None;
    program.rewrite_bodies(|program, owner, body| {
        rewrite_stmts(body, &mut |stmt| {
            for expr in stmt.exprs_mut() {
                wrap_function(program, owner, expr);
            }
        });
        rewrite_exprs(body, &mut |expr| {
            let span = expr.span;
            if let ExprKind::Call(call) = &mut expr.kind {
                if let Err(found) = normalise_call(program, owner, call, span) {
                    refusal.get_or_insert(found);
                }
            } else {
                for child in expr.children_mut() {
                    wrap_function(program, owner, child);
                }
            }
        });
        if program.language == Language::JavaScript {
            rewrite_stmts(body, &mut |stmt| for_each_as_loop(program, stmt));
        }
        flatten_blocks(body);
        if let Err(found) = collect_yields(program, owner, body) {
            refusal.get_or_insert(found);
        }
    });
    refusal.map_or(Ok(()), Err)
}

/// A named function that is not called becomes a lambda that calls it.
fn wrap_function(program: &mut Program, owner: Option<FunctionId>, expr: &mut Expr) {
    let ExprKind::Function(id) = expr.kind else {
        return;
    };
    let span = expr.span;
    let definition = program.function(id);
    let count = match program.language {
        Language::Python => definition.defaults.iter().filter(|it| it.is_none()).count(),
        Language::JavaScript => definition.defaults.len(),
    };
    let defaults = definition.defaults[count..].iter().flatten().cloned();
    let defaults: Vec<Expr> = defaults.collect();
    if definition.has_rest {
        return;
    }
    let params: Vec<Expr> = (0..count)
        .map(|_| build::var(program.declare("x", span, owner), span))
        .collect();
    let mut call = build::call(build::take(expr), params.clone());
    if let ExprKind::Call(call) = &mut call.kind {
        call.args.extend(defaults);
    }
    expr.kind = ExprKind::Lambda(Box::new(Function {
        name: None,
        span,
        params: params.into_iter().map(build::param).collect(),
        body: vec![StmtKind::Return(Some(call)).at(span)],
        decorators: Vec::new(),
    }));
}

fn normalise_call(
    program: &mut Program,
    owner: Option<FunctionId>,
    call: &mut Call,
    span: Span,
) -> Result<(), Refusal> {
    let keywords = call.keywords.iter_mut().map(|(_, value)| value);
    for arg in call.args.iter_mut().chain(keywords) {
        wrap_function(program, owner, arg);
    }
    if program.language == Language::JavaScript {
        super::javascript::callbacks::simplify(program, call);
    }
    match &mut call.callee.kind {
        ExprKind::Function(id) => {
            let definition = program.function(*id);
            return fill_arguments(program, definition, call, span);
        }
        ExprKind::Global(name) if changes_first_argument(name) && !call.args.is_empty() => {
            let name = name.clone();
            call.callee.kind = ExprKind::Attribute(Box::new(call.args.remove(0)), name);
        }
        // What `get` finds is changed where it lies.
        ExprKind::Attribute(receiver, name) if is_changing_method(program.language, name) => {
            if let ExprKind::Call(inner) = &mut receiver.kind
                && let ExprKind::Attribute(whole, getter) = &mut inner.callee.kind
                && let ("get", [key]) = (&**getter, &mut inner.args[..])
                && whole.root().is_some()
            {
                **receiver = build::index(build::take(whole), build::take(key));
            }
        }
        _ => {}
    }
    Ok(())
}

fn fill_arguments(
    program: &Program,
    definition: &Definition,
    call: &mut Call,
    span: Span,
) -> Result<(), Refusal> {
    let is_python = program.language == Language::Python;
    let name = &definition.name;
    let count = definition.params.len() - usize::from(definition.has_rest);
    let misfit = |what: &str| {
        let hint = "Give one argument for each parameter, in their order.";
        Refusal::new(span, format!("This call of `{name}` has {what}"), hint)
    };
    if !is_python && !definition.has_rest {
        fit_arguments(call, count);
    }
    let further = call.args.split_off(count.min(call.args.len()));
    if call
        .args
        .iter()
        .any(|arg| matches!(arg.kind, ExprKind::Spread(_)))
    {
        return Err(Refusal::new(
            span,
            "A list that is spread over a function's parameters has no translation",
            "Take it apart first, as in `(a, b) = pair`.",
        ));
    }
    if !further.is_empty() && !definition.has_rest {
        return Err(misfit("too many arguments"));
    }
    for position in 0..count {
        let param = &program.variable(definition.params[position]).name;
        let default = &definition.defaults[position];
        let is_undefined = |arg: &Expr| matches!(arg.kind, ExprKind::Undefined);
        if call
            .args
            .get(position)
            .is_some_and(|arg| !is_undefined(arg))
        {
            continue;
        }
        let given = call
            .keywords
            .iter()
            .position(|(keyword, _)| keyword == param);
        let arg = match (given, default) {
            (Some(given), _) => call.keywords.remove(given).1,
            (None, Some(default)) => default.clone(),
            (None, None) if is_python => return Err(misfit(&format!("no `{param}`"))),
            (None, None) => ExprKind::Undefined.at(span),
        };
        match call.args.get_mut(position) {
            Some(undefined) => *undefined = arg,
            None => call.args.push(arg),
        }
    }
    if let Some((keyword, _)) = call.keywords.first() {
        return Err(misfit(&format!("a `{keyword}` that it does not take")));
    }
    if definition.has_rest {
        let list = ExprKind::List(further).at(span);
        call.args.push(match program.language {
            Language::Python => build::call_global("tuple", vec![list], span),
            Language::JavaScript => list,
        });
    }
    Ok(())
}

/// JavaScript ignores further arguments, and spreads a last one as far as there are parameters.
fn fit_arguments(call: &mut Call, count: usize) {
    for arg in std::mem::take(&mut call.args) {
        match &arg.kind {
            ExprKind::Spread(all) if let ExprKind::List(items) = &all.kind => {
                call.args.extend(items.iter().cloned())
            }
            _ => call.args.push(arg),
        }
    }
    if let Some(ExprKind::Spread(all)) = call.args.last().map(|it| it.kind.clone())
        && all.as_var().is_some()
    {
        call.args.pop();
        let positions = 0..count.saturating_sub(call.args.len());
        let positions = positions.map(|it| ExprKind::Int(it.to_string()).at(all.span));
        call.args
            .extend(positions.map(|it| build::index((*all).clone(), it)));
    }
    let is_spread = |arg: &Expr| matches!(arg.kind, ExprKind::Spread(_));
    let has_no_effect = |arg: &Expr| {
        let mut has_effect = false;
        arg.walk(&mut |part| {
            has_effect |= matches!(part.kind, ExprKind::Call(_) | ExprKind::Assign(_))
        });
        !has_effect
    };
    if !call.args.iter().any(is_spread) && call.args.iter().skip(count).all(has_no_effect) {
        call.args.truncate(count);
    }
}

/// `xs.forEach((x, i) => ...)` as a loop, in which it may change the variables around it.
fn for_each_as_loop(program: &Program, stmt: &mut Stmt) {
    let StmtKind::Expr(Expr {
        kind: ExprKind::Call(call),
        ..
    }) = &mut stmt.kind
    else {
        return;
    };
    let (ExprKind::Attribute(receiver, name), [callback]) =
        (&mut call.callee.kind, &mut call.args[..])
    else {
        return;
    };
    let ("forEach" | "map", ExprKind::Lambda(lambda)) = (&**name, &mut callback.kind) else {
        return;
    };
    let mut returns_from_loop = false;
    each_stmt(&lambda.body, &mut |inner| {
        let is_loop = matches!(inner.kind, StmtKind::While { .. } | StmtKind::For { .. });
        returns_from_loop |= is_loop && Jumps::of(std::slice::from_ref(inner)).returns;
    });
    let mutated = Changes::of(program, &lambda.body).mutated;
    let changes_array = receiver.as_var().is_some_and(|it| mutated.contains(&it));
    let (target, source) = match &lambda.params[..] {
        _ if returns_from_loop || changes_array => return,
        [value] => (value.target.clone(), "values"),
        [value, key] => {
            let parts = vec![key.target.clone(), value.target.clone()];
            (ExprKind::List(parts).at(lambda.span), "entries")
        }
        _ => return,
    };
    let mut body = std::mem::take(&mut lambda.body);
    replace_returns(&mut body, &|value, span| {
        let value = value.map(build::run);
        value
            .into_iter()
            .chain([StmtKind::Continue.at(span)])
            .collect()
    });
    let iterable = build::method(build::take(receiver), source, Vec::new());
    stmt.kind = build::each(target, iterable, body).kind;
}

pub(super) fn replace_returns(block: &mut [Stmt], new: &dyn Fn(Option<Expr>, Span) -> Vec<Stmt>) {
    for stmt in block {
        for inner in stmt.blocks_mut() {
            replace_returns(inner, new);
        }
        if let StmtKind::Return(value) = &mut stmt.kind {
            stmt.kind = StmtKind::Block(new(value.take(), stmt.span));
        }
    }
}

pub(super) fn flatten_blocks(body: &mut Vec<Stmt>) {
    fn flatten(block: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().into_iter().for_each(flatten);
            match stmt.kind {
                StmtKind::Block(inner) => block.extend(inner),
                _ => block.push(stmt),
            }
        }
    }
    rewrite_exprs(body, &mut |expr| {
        if let ExprKind::Lambda(lambda) = &mut expr.kind {
            flatten(&mut lambda.body);
        }
    });
    flatten(body);
}

/// A generator gathers all that it yields, and gives an iterator over that.
fn collect_yields(
    program: &mut Program,
    owner: Option<FunctionId>,
    body: &mut Vec<Stmt>,
) -> Result<(), Refusal> {
    let (mut first, mut is_lazy) = (None, false);
    each_expr(body, &mut |expr| {
        if matches!(expr.kind, ExprKind::Yield(_)) {
            first.get_or_insert(expr.span);
        }
        is_lazy |= expr.is_global("print") || expr.is_global("itertools.count");
    });
    let Some(span) = first else { return Ok(()) };
    each_stmt(body, &mut |stmt| {
        if let StmtKind::While { test, body, .. } = &stmt.kind {
            let jumps = Jumps::of(body);
            is_lazy |= test.mentions().is_empty() && !jumps.breaks && !jumps.returns;
        }
    });
    if is_lazy {
        return Err(Refusal::new(
            span,
            "A generator that is endless, or prints, has no translation",
            "Lists are built whole. Write a function that takes the count and gives a list.",
        ));
    }
    let yielded = build::var(program.declare("yielded", span, owner), span);
    rewrite_stmts(body, &mut |stmt| {
        if let StmtKind::Expr(expr) = &mut stmt.kind
            && let ExprKind::Yield(value) = &mut expr.kind
        {
            *expr = match &mut value.kind {
                ExprKind::Spread(all) => {
                    build::method(yielded.clone(), "extend", vec![build::take(all)])
                }
                _ => build::method(yielded.clone(), "append", vec![build::take(value)]),
            };
        }
    });
    body.push(StmtKind::Return(None).at(span));
    replace_returns(body, &|_, at| {
        let result = build::call_global("iter", vec![yielded.clone()], span);
        vec![StmtKind::Return(Some(result)).at(at)]
    });
    body.insert(
        0,
        build::assign(yielded, ExprKind::List(Vec::new()).at(span)),
    );
    flatten_blocks(body);
    Ok(())
}
