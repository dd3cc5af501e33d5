//! Reading a `defaultdict` adds the key. Where the program looks at the keys, a read is thus a change.

use std::collections::BTreeSet;

use super::{as_builtin, as_method};
use crate::ast::{Clause, CompareOp, Expr, ExprKind, Language, Stmt, StmtKind, Var};
use crate::library::is_changing_method;
use crate::prepare::{Program, build};
use crate::visit::{each_expr, each_stmt};

struct Reads {
    /// The `defaultdict`s whose keys are looked at.
    watched: BTreeSet<Var>,
    /// A dictionary, and a variable that takes only its keys.
    known_keys: BTreeSet<(Var, Var)>,
}

pub(super) fn add_read_keys(program: &mut Program) {
    let (mut defaults, mut seen, mut sources) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for owner in program.owners() {
        each_stmt(program.body(owner), &mut |stmt| match &stmt.kind {
            StmtKind::Assign { target, value }
                if matches!(as_builtin(value), Some(("collections.defaultdict", _))) =>
            {
                defaults.extend(target.as_var());
            }
            StmtKind::For {
                iterable: whole, ..
            }
            | StmtKind::Return(Some(whole)) => seen.extend(whole.as_var()),
            _ => {}
        });
        each_expr(program.body(owner), &mut |expr| {
            seen.extend(looked_at(expr).into_iter().filter_map(Expr::as_var));
            sources.extend(own_keys(expr));
        });
    }
    let mut reads = Reads {
        watched: defaults.intersection(&seen).copied().collect(),
        known_keys: sources.into_iter().collect(),
    };
    if !reads.watched.is_empty() {
        program.rewrite_bodies(|_, _, body| reads.block(body, true));
    }
}

/// The operands whose keys an expression may show.
fn looked_at(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Attribute(whole, _) => vec![whole],
        ExprKind::Call(call) if as_builtin(expr).is_some() => call.args.iter().collect(),
        ExprKind::Compare(..) | ExprKind::Comprehension(_) => expr.children(),
        _ => Vec::new(),
    }
}

/// The dictionary whose keys `target` takes as it goes over `iterable`, and the variable for them.
fn key_source(target: &Expr, iterable: &Expr) -> Option<(Var, Var)> {
    if let Some(("sorted" | "list" | "reversed", call)) = as_builtin(iterable) {
        return key_source(target, call.args.first()?);
    }
    match (as_method(iterable), &target.kind) {
        (Some((dict, "items", [])), ExprKind::Tuple(parts)) => {
            dict.as_var().zip(parts.first()?.as_var())
        }
        (Some((dict, "keys", [])), _) => dict.as_var().zip(target.as_var()),
        _ => iterable.as_var().zip(target.as_var()),
    }
}

/// Those of a comprehension, and of a `key` function.
fn own_keys(expr: &Expr) -> Vec<(Var, Var)> {
    if let ExprKind::Comprehension(comprehension) = &expr.kind {
        let sources = comprehension
            .clauses
            .iter()
            .filter_map(|clause| match clause {
                Clause::For { target, iterable } => key_source(target, iterable),
                Clause::If(_) => None,
            });
        return sources.collect();
    }
    if let Some(("sorted" | "min" | "max", call)) = as_builtin(expr)
        && let ([whole], Some((_, key))) = (
            &call.args[..],
            call.keywords.iter().find(|it| &*it.0 == "key"),
        )
        && let ExprKind::Lambda(lambda) = &key.kind
        && let [param] = &lambda.params[..]
    {
        return key_source(&param.target, whole).into_iter().collect();
    }
    Vec::new()
}

/// Whether a dictionary that has a key at the start of a block has it throughout.
fn keeps(block: &[Stmt], dict: Var, key: Var) -> bool {
    let is_either = |expr: &Expr| [Some(dict), Some(key)].contains(&expr.as_var());
    let mut keeps = true;
    each_stmt(block, &mut |stmt| match &stmt.kind {
        StmtKind::Assign { target, .. }
        | StmtKind::Update { target, .. }
        | StmtKind::For { target, .. } => {
            keeps &= !target.targets().into_iter().any(is_either);
        }
        StmtKind::Delete(place) => keeps &= place.root() != Some(dict),
        _ => {}
    });
    each_expr(block, &mut |expr| match &expr.kind {
        ExprKind::Attribute(whole, name) if is_either(whole) => {
            keeps &= !is_changing_method(Language::Python, name)
        }
        ExprKind::Assign(assignment) => keeps &= !is_either(&assignment.target),

        _ => {}
    });
    keeps
}

impl Reads {
    /// A lambda may change nothing.
    fn block(&mut self, block: &mut [Stmt], may_change: bool) {
        for stmt in block {
            let mut known = None;
            match &mut stmt.kind {
                StmtKind::Assign { target, value } | StmtKind::Update { target, value, .. } => {
                    self.place(target, may_change);
                    self.expr(value, may_change);
                }
                StmtKind::Delete(target) => self.place(target, may_change),
                StmtKind::For {
                    target, iterable, ..
                } => {
                    known = key_source(target, iterable);
                    self.expr(iterable, may_change);
                }
                StmtKind::If { test, no, .. } if no.is_empty() => {
                    if let ExprKind::Compare(key, links) = &test.kind
                        && let [(CompareOp::In, dict)] = &links[..]
                    {
                        known = dict.as_var().zip(key.as_var());
                    }
                    self.expr(test, may_change);
                }
                _ => stmt
                    .exprs_mut()
                    .into_iter()
                    .for_each(|it| self.expr(it, may_change)),
            }
            let keeps_key =
                |&(dict, key): &(Var, Var)| stmt.blocks().iter().all(|it| keeps(it, dict, key));
            let added = known
                .filter(keeps_key)
                .filter(|pair| self.known_keys.insert(*pair));
            for inner in stmt.blocks_mut() {
                self.block(inner, may_change);
            }
            if let Some(pair) = added {
                self.known_keys.remove(&pair);
            }
        }
    }

    /// What is stored into adds its keys anyway.
    fn place(&mut self, place: &mut Expr, may_change: bool) {
        match &mut place.kind {
            ExprKind::Index(whole, key) => {
                self.place(whole, may_change);
                self.expr(key, may_change);
            }
            ExprKind::Tuple(parts) | ExprKind::List(parts) => {
                parts.iter_mut().for_each(|it| self.place(it, may_change))
            }
            ExprKind::Slice(whole, _) => self.place(whole, may_change),
            _ => self.expr(place, may_change),
        }
    }

    fn expr(&mut self, expr: &mut Expr, may_change: bool) {
        let is_heap_call =
            as_builtin(expr).is_some_and(|it| is_changing_method(Language::Python, it.0));
        match &mut expr.kind {
            ExprKind::Lambda(lambda) => return self.block(&mut lambda.body, false),
            ExprKind::Attribute(whole, name) if is_changing_method(Language::Python, name) => {
                return self.place(whole, may_change);
            }
            ExprKind::Call(call) if is_heap_call => {
                return call
                    .args
                    .iter_mut()
                    .for_each(|it| self.place(it, may_change));
            }
            _ => expr
                .children_mut()
                .into_iter()
                .for_each(|it| self.expr(it, may_change)),
        }
        let ExprKind::Index(whole, key) = &mut expr.kind else {
            return;
        };
        let Some(dict) = whole.as_var().filter(|it| self.watched.contains(it)) else {
            return;
        };
        let is_there = key
            .as_var()
            .is_some_and(|key| self.known_keys.contains(&(dict, key)));
        if is_there || may_change {
            let method = if is_there {
                "__existing__"
            } else {
                "__missing__"
            };
            *expr = build::method(build::take(whole), method, vec![build::take(key)]);
        }
    }
}
