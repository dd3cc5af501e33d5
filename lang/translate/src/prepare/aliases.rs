//! `row = grid[i]` and then `row[j] = 0` change `grid`. Where such a name is only short for its
//! place, the place stands for it.

use std::slice::from_ref;

use super::rows::count_mentions;
use super::{Changes, Program, build};
use crate::ast::{Expr, ExprKind, FunctionId, LogicOp, Stmt, StmtKind, Var};
use crate::visit::{Jumps, each_expr, rewrite_exprs};

struct Aliases<'a> {
    program: &'a mut Program,
    owner: Option<FunctionId>,
    /// How often the program names each variable.
    mentions: &'a [usize],
}

pub(super) fn name_by_place(program: &mut Program) {
    let mut mentions = vec![0; program.variables.len()];
    for owner in program.owners() {
        count_mentions(program.body(owner), &mut mentions);
    }
    program.rewrite_bodies(|program, owner, body| {
        let mentions = &mentions;
        Aliases {
            program,
            owner,
            mentions,
        }
        .block(body);
    });
}

fn count(block: &[Stmt], var: Var) -> usize {
    let mut count = 0;
    each_expr(block, &mut |expr| {
        count += usize::from(expr.as_var() == Some(var))
    });
    count
}

/// The collection and the key of `whole[key]` or of JavaScript's `whole.get(key)`.
fn element(place: &mut Expr) -> Option<(&mut Expr, &mut Expr)> {
    match &mut place.kind {
        ExprKind::Index(whole, key) => Some((whole, key)),
        ExprKind::Call(call) => match (&mut call.callee.kind, &mut call.args[..]) {
            (ExprKind::Attribute(whole, name), [key]) if &**name == "get" => Some((whole, key)),
            _ => None,
        },
        _ => None,
    }
}

/// The statement that puts a value into an element's place.
fn store(place: &Expr, value: Expr) -> Option<Stmt> {
    let mut parts = place.clone();
    let (whole, key) = element(&mut parts)?;
    Some(match place.kind {
        ExprKind::Index(..) => build::assign(place.clone(), value),
        _ => build::run(build::method(
            whole.clone(),
            "set",
            vec![key.clone(), value],
        )),
    })
}

fn is_same_store(a: &Stmt, b: &Stmt) -> bool {
    let parts = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign { target, value } => vec![target.clone(), value.clone()],
        StmtKind::Expr(call) => call.children().into_iter().cloned().collect(),
        _ => Vec::new(),
    };
    let (a, b) = (parts(a), parts(b));
    a.len() == b.len() && a.iter().zip(&b).all(|(x, y)| x.is_same(y))
}

impl Aliases<'_> {
    fn block(&mut self, block: &mut Vec<Stmt>) {
        for position in (0..block.len()).rev() {
            for expr in block[position].exprs_mut() {
                self.lambdas(expr);
            }
            for inner in block[position].blocks_mut() {
                self.block(inner);
            }
            if let Some(rest) = self.without_alias(&block[position..]) {
                block.splice(position.., rest);
            }
        }
    }

    fn lambdas(&mut self, expr: &mut Expr) {
        if let ExprKind::Lambda(lambda) = &mut expr.kind {
            self.block(&mut lambda.body);
        }
        expr.children_mut()
            .into_iter()
            .for_each(|it| self.lambdas(it));
    }

    /// The place that an expression reads, and what stands in for it where it is empty.
    fn place_of(&self, value: &Expr) -> Option<(Expr, Option<Expr>)> {
        let is_javascript = self.program.is_javascript();
        let place = match &value.kind {
            ExprKind::Var(_) | ExprKind::Index(..) => value.root().map(|_| value.clone())?,
            ExprKind::Attribute(..) if is_javascript => value.root().map(|_| value.clone())?,
            ExprKind::Logic(LogicOp::Or | LogicOp::Coalesce, place, empty) if is_javascript => {
                let is_empty = matches!(&empty.kind, ExprKind::List(items) if items.is_empty());
                let (place, None) = self.place_of(place)? else {
                    return None;
                };
                return is_empty.then(|| (place, Some((**empty).clone())));
            }
            ExprKind::Call(call) => match (&call.callee.kind, &call.args[..]) {
                (ExprKind::Attribute(whole, _), _) if whole.root().is_none() => return None,
                (ExprKind::Attribute(_, name), [_]) if &**name == "get" && is_javascript => {
                    value.clone()
                }
                (ExprKind::Attribute(whole, name), [test])
                    if &**name == "find" && is_javascript && whole.as_var().is_some() =>
                {
                    let position =
                        build::method((**whole).clone(), "findIndex", vec![test.clone()]);
                    let is_pure = Changes::of_expr(self.program, test).all().is_empty();
                    return is_pure.then(|| (build::index((**whole).clone(), position), None));
                }
                (ExprKind::Attribute(whole, name), [key, _])
                    if &**name == "setdefault" && key.children().is_empty() =>
                {
                    build::index((**whole).clone(), key.clone())
                }
                _ => return None,
            },
            _ => return None,
        };
        place.is_same(&place).then_some((place, None))
    }

    /// The statements without the name that the first binds, if that is changed in place.
    fn without_alias(&mut self, block: &[Stmt]) -> Option<Vec<Stmt>> {
        let (first, rest) = block.split_first()?;
        let StmtKind::Assign { target, value } = &first.kind else {
            return None;
        };
        let alias = target.as_var()?;
        let (mut place, empty) = self.place_of(value)?;
        let changes = Changes::of(self.program, rest);
        if !changes.mutated.contains(&alias)
            || changes.rebound.contains(&alias)
            || self.mentions.get(alias.0 as usize) != Some(&count(block, alias))
        {
            return None;
        }
        let (mut start, mut rest) = (Vec::new(), rest.to_vec());
        let put_back = store(&place, target.clone());
        let end = put_back.and_then(|store| rest.iter().position(|it| is_same_store(it, &store)));
        if let Some(end) = end {
            let changed = Changes::of(self.program, &rest[..end]).all();
            if !changed.is_disjoint(&place.mentions()) || calls_function(&rest[..end]) {
                return None;
            }
            rest.remove(end);
        }
        // `list = map.get(key) || []` is put back, so it may as well be put in at once.
        if let Some(empty) = empty {
            let between = &rest[..end?];
            if count(between, element(&mut place)?.0.root()?) > 0 || Jumps::of(between).any() {
                return None;
            }
            let missing = build::not(place.clone());
            start.push(build::branch(
                missing,
                vec![store(&place, empty)?],
                Vec::new(),
            ));
        } else if !Changes::of_expr(self.program, value).mutated.is_empty() {
            start.push(build::run(value.clone()));
        }
        if let Some((_, key)) = element(&mut place)
            && !key.children().is_empty()
        {
            let name = build::var(self.program.declare("at", key.span, self.owner), key.span);
            start.insert(0, build::assign(name.clone(), std::mem::replace(key, name)));
        }
        if !self.is_steady(&rest, alias, &place, &mut false) {
            return None;
        }
        rewrite_exprs(&mut rest, &mut |expr| {
            if expr.as_var() == Some(alias) {
                expr.kind = place.kind.clone();
            }
        });
        start.extend(rest);
        Some(start)
    }

    /// Whether no use of the alias comes after its place may have moved.
    fn is_steady(&self, block: &[Stmt], alias: Var, place: &Expr, is_moved: &mut bool) -> bool {
        block.iter().all(|stmt| {
            if let StmtKind::If { test, yes, no } = &stmt.kind {
                let test = build::run(test.clone());
                let is_test_steady = self.is_steady(from_ref(&test), alias, place, is_moved);
                let mut is_other_moved = *is_moved;
                let is_steady = self.is_steady(yes, alias, place, is_moved)
                    && self.is_steady(no, alias, place, &mut is_other_moved);
                *is_moved |= is_other_moved;
                return is_test_steady && is_steady;
            }
            let stmt = from_ref(stmt);
            let changes = Changes::of(self.program, stmt);
            // A change of a whole variable leaves it the same collection, but may move its parts.
            let moves = |var| {
                changes.rebound.contains(var)
                    || place.as_var().is_none() && changes.mutated.contains(var)
            };
            *is_moved |= calls_function(stmt) || place.mentions().iter().any(moves);
            !*is_moved || count(stmt, alias) == 0
        })
    }
}

/// What a function changes is not known yet.
fn calls_function(block: &[Stmt]) -> bool {
    let mut is_found = false;
    each_expr(block, &mut |expr| {
        is_found |= matches!(expr.kind, ExprKind::Function(_))
    });
    is_found
}
