//! Calls whose meaning depends on where they stand, and those that make a function.

use super::as_builtin;
use crate::ast::{
    Clause, Collection, Expr, ExprKind, Function, FunctionId, Span, Stmt, StmtKind, UnaryOp,
};
use crate::library::{is_changing_method, is_python_type};
use crate::prepare::{Program, build};
use crate::visit::{Jumps, each_expr, rewrite_exprs, rewrite_stmts};

struct Speller<'a> {
    program: &'a mut Program,
    owner: Option<FunctionId>,
    /// `int` and its like may be passed as types, and not as functions.
    passes_types: bool,
}

/// Whether it asks if a value has the type that a variable holds.
fn tests_held_type(expr: &Expr) -> bool {
    match (&expr.kind, as_builtin(expr)) {
        (_, Some(("isinstance", call))) => call.args.last().and_then(Expr::as_var).is_some(),
        (ExprKind::Compare(first, links), _) => {
            matches!(as_builtin(first), Some(("type", _))) && links[0].1.as_var().is_some()
        }
        _ => false,
    }
}

pub(super) fn spell_out(program: &mut Program) {
    let mut passes_types = false;
    for function in &program.functions {
        each_expr(&function.body, &mut |expr| {
            passes_types |= tests_held_type(expr)
        });
    }
    program.rewrite_bodies(|program, owner, body| {
        let mut speller = Speller {
            program,
            owner,
            passes_types,
        };
        rewrite_exprs(body, &mut |expr| speller.call(expr));
        rewrite_stmts(body, &mut statement);
        rewrite_stmts(body, &mut |stmt| speller.inner_star(stmt));
    });
}

fn statement(stmt: &mut Stmt) {
    match &mut stmt.kind {
        StmtKind::For { iterable, body, .. } => {
            let jumps = Jumps::of(body);
            if jumps.breaks || jumps.returns {
                bound_count(iterable);
            }
        }
        StmtKind::Assign { target, value } => {
            if let (ExprKind::Tuple(_) | ExprKind::List(_), Some(("zip", call))) =
                (&target.kind, as_builtin(value))
                && let [
                    Expr {
                        kind: ExprKind::Spread(rows),
                        ..
                    },
                ] = &call.args[..]
            {
                *value = build::call_global("zip.unpacked", vec![(**rows).clone()], value.span);
            }
        }
        _ => {}
    }
}

/// Where a loop or a search leaves it early, `count` is a range that goes on for as long as Ints do.
fn bound_count(iterable: &mut Expr) {
    let Some(("itertools.count", call)) = as_builtin(iterable) else {
        return;
    };
    let span = iterable.span;
    let end = build::int(i64::MAX, span);
    let args = match &call.args[..] {
        _ if !call.keywords.is_empty() => return,
        [] => vec![end],
        [start] => vec![start.clone(), end],
        [start, step] if matches!(step.kind, ExprKind::Int(_)) => {
            vec![start.clone(), end, step.clone()]
        }
        _ => return,
    };
    *iterable = build::call_global("range", args, span);
}

/// How many arguments a built-in takes where it is passed to one of the program's functions.
fn usual_arity(name: &str) -> Option<usize> {
    const OF_ONE: &str = "abs all any bool chr float int len list ord repr round set sorted str sum tuple \
        math.sqrt math.floor math.ceil math.sin math.cos math.exp math.factorial operator.neg";
    match name {
        _ if OF_ONE.split(' ').any(|it| it == name) || name.starts_with("str.") => Some(1),
        "min" | "max" | "pow" | "divmod" | "math.gcd" | "math.pow" => Some(2),
        _ => name.starts_with("operator.").then_some(2),
    }
}

impl Speller<'_> {
    fn lambda(&mut self, count: usize, span: Span, body: impl FnOnce(&[Expr]) -> Expr) -> Expr {
        let declare = |_| build::var(self.program.declare("x", span, self.owner), span);
        let params: Vec<Expr> = (0..count).map(declare).collect();
        let function = Function {
            name: None,
            span,
            body: vec![StmtKind::Return(Some(body(&params))).at(span)],
            params: params.into_iter().map(build::param).collect(),
            decorators: Vec::new(),
        };
        ExprKind::Lambda(Box::new(function)).at(span)
    }

    /// `first, *middle, last = xs` takes a front and a back part of a list.
    fn inner_star(&mut self, stmt: &mut Stmt) {
        let span = stmt.span;
        let StmtKind::Assign { target, value } = &mut stmt.kind else {
            return;
        };
        let (ExprKind::Tuple(parts) | ExprKind::List(parts)) = &mut target.kind else {
            return;
        };
        let star = parts
            .iter()
            .position(|it| matches!(it.kind, ExprKind::Spread(_)));
        let Some(star) = star.filter(|it| it + 1 < parts.len()) else {
            return;
        };
        let back = parts.split_off(star + 1);
        let all = build::var(self.program.declare("items", span, self.owner), span);
        let count = Box::new(build::int(back.len() as i64, span));
        let cut = ExprKind::Unary(UnaryOp::Minus, count).at(span);
        let slice = |bounds| ExprKind::Slice(Box::new(all.clone()), Box::new(bounds)).at(span);
        let front = match &parts[..] {
            [
                Expr {
                    kind: ExprKind::Spread(only),
                    ..
                },
            ] => (**only).clone(),
            _ => build::take(target),
        };
        stmt.kind = StmtKind::Block(vec![
            build::assign(
                all.clone(),
                build::call_global("list", vec![build::take(value)], span),
            ),
            build::assign(front, slice([None, Some(cut.clone()), None])),
            build::assign(
                ExprKind::List(back).at(span),
                slice([Some(cut), None, None]),
            ),
        ]);
    }

    fn call(&mut self, expr: &mut Expr) {
        let span = expr.span;
        let ExprKind::Call(call) = &mut expr.kind else {
            return;
        };
        let name = match &call.callee.kind {
            ExprKind::Global(name) => name.clone(),
            ExprKind::Function(_) => {
                return call.args.iter_mut().for_each(|arg| self.wrap_builtin(arg));
            }
            _ => return,
        };
        let is_simple = |arg: &Expr| {
            arg.children().iter().all(|it| it.children().is_empty())
                && !matches!(arg.kind, ExprKind::Call(_) | ExprKind::Spread(_))
        };
        match (&*name, &mut call.args[..]) {
            ("next", [first, ..]) if first.as_var().is_some() => {
                call.callee.kind =
                    ExprKind::Attribute(Box::new(call.args.remove(0)), "__next__".into());
            }
            ("next" | "any" | "all", [first, ..]) => match &mut first.kind {
                ExprKind::Comprehension(it) if it.kind == Collection::Generator => {
                    if let Some(Clause::For { iterable, .. }) = it.clauses.first_mut() {
                        bound_count(iterable);
                    }
                }
                ExprKind::Call(inner)
                    if inner.callee.is_global("filter") && inner.args.len() == 2 =>
                {
                    bound_count(&mut inner.args[1]);
                }
                _ => {}
            },
            ("operator.itemgetter", keys @ [_, ..]) if keys.iter().all(is_simple) => {
                *expr = self.lambda(1, span, |params| {
                    let mut parts: Vec<Expr> = keys
                        .iter()
                        .map(|key| build::index(params[0].clone(), key.clone()))
                        .collect();
                    match parts.len() {
                        1 => parts.remove(0),
                        _ => ExprKind::Tuple(parts).at(span),
                    }
                });
            }
            ("functools.partial", [function, given @ ..]) if given.iter().all(is_simple) => {
                let arity = match &function.kind {
                    ExprKind::Function(id) => self.open_params(*id, &call.keywords),
                    ExprKind::Global(name) => usual_arity(name),
                    _ => None,
                };
                if let Some(left) = arity.and_then(|it| it.checked_sub(given.len())) {
                    let mut inner = call.clone();
                    inner.callee = inner.args.remove(0);
                    *expr = self.lambda(left, span, |params| {
                        inner.args.extend_from_slice(params);
                        ExprKind::Call(inner).at(span)
                    });
                }
            }
            (_, [_, ..]) => {
                // `list.sort(xs)`
                if let Some(("list" | "set" | "dict", member)) = name.split_once('.')
                    && is_changing_method(self.program.language, member)
                {
                    call.callee.kind =
                        ExprKind::Attribute(Box::new(call.args.remove(0)), member.into());
                }
            }
            _ => {}
        }
    }

    /// How many parameters of a function have neither a default nor one of these keywords.
    fn open_params(&self, id: FunctionId, keywords: &[(std::rc::Rc<str>, Expr)]) -> Option<usize> {
        let function = self.program.function(id);
        let is_given = |name: &str| keywords.iter().any(|it| &*it.0 == name);
        let params = function.params.iter().zip(&function.defaults);
        let open = params.filter(|(var, default)| {
            default.is_none() && !is_given(&self.program.variable(**var).name)
        });
        let is_fixed = keywords.iter().all(|it| it.1.children().is_empty());
        (is_fixed && !function.has_rest).then(|| open.count())
    }

    fn wrap_builtin(&mut self, arg: &mut Expr) {
        if let ExprKind::Global(name) = &arg.kind
            && !(self.passes_types && is_python_type(name))
            && let Some(count) = usual_arity(name)
        {
            *arg = self.lambda(count, arg.span, |params| {
                build::call(arg.clone(), params.to_vec())
            });
        }
    }
}
