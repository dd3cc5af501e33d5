//! Closes the named functions: outer variables go in as parameters, and changed ones come out.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Changes, Definition, Program, build};
use crate::ast::{Expr, ExprKind, FunctionId, Span, Stmt, StmtKind, Var};
use crate::visit::{each_expr, each_stmt, rewrite_exprs};

/// The `kept` variables stay at the top level if they can, though no function reads them.
pub(super) fn lift(program: &mut Program, kept: BTreeSet<Var>) {
    share_undeclared(program);
    find_changes(program);
    find_stable(program);
    find_constants(program, kept);
    pass_captured(program);
    find_outputs(program);
}

fn called(expr: &Expr) -> Option<FunctionId> {
    match expr.kind {
        ExprKind::Function(id) => Some(id),
        _ => None,
    }
}

/// For each function, those that a call of it may call.
fn reachable_functions(program: &Program) -> Vec<BTreeSet<FunctionId>> {
    let direct = program.functions.iter().map(|function| {
        let mut callees = BTreeSet::new();
        each_expr(&function.body, &mut |expr| callees.extend(called(expr)));
        callees
    });
    let direct: Vec<BTreeSet<FunctionId>> = direct.collect();
    let close = |callees: &BTreeSet<FunctionId>| {
        let mut reached = callees.clone();
        let mut waiting: Vec<FunctionId> = callees.iter().copied().collect();
        while let Some(next) = waiting.pop() {
            sno_budget::checkpoint();
            waiting.extend(
                direct[next.0 as usize]
                    .iter()
                    .filter(|id| reached.insert(**id)),
            );
        }
        reached
    };
    direct.iter().map(close).collect()
}

/// JavaScript's undeclared variables were made local. Where calls in progress share one, or the script
/// has one that a function uses, it is one variable of the script's.
fn share_undeclared(program: &mut Program) {
    let reach = reachable_functions(program);
    let mut by_name: BTreeMap<Rc<str>, Vec<Var>> = BTreeMap::new();
    for (var, variable) in (0..).map(Var).zip(&program.variables) {
        if variable.is_undeclared() {
            by_name.entry(variable.name.clone()).or_default().push(var);
        }
    }
    for vars in by_name.into_values() {
        sno_budget::check_now();
        let owners: BTreeSet<FunctionId> = vars
            .iter()
            .filter_map(|it| program.variable(*it).owner)
            .collect();
        let is_shared = owners
            .iter()
            .any(|it| !reach[it.0 as usize].is_disjoint(&owners));
        let rebinds = |it: &Definition| Changes::of(program, &it.body).rebound.contains(&vars[0]);
        let is_borrowed =
            program.variable(vars[0]).owner.is_none() && program.functions.iter().any(rebinds);
        if !is_shared && !is_borrowed {
            continue;
        }
        program.rewrite_bodies(|_, _, body| {
            rewrite_exprs(body, &mut |expr| {
                if expr.as_var().is_some_and(|it| vars.contains(&it)) {
                    expr.kind = ExprKind::Var(vars[0]);
                }
            });
        });
        // No span holds this one, so it is outside every callback.
        let shared = &mut program.variables[vars[0].0 as usize];
        (shared.owner, shared.span) = (None, Span::default());
        let start = program.script.first().map(|stmt| stmt.span);
        if let Some(span) = start {
            let first = build::assign(build::var(vars[0], span), ExprKind::Undefined.at(span));
            program.script.insert(0, first);
        }
    }
}

fn find_changes(program: &mut Program) {
    let rebound_inside = program.rebound_from_inside();
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for id in program.function_ids() {
            let function = program.function(id);
            let changes = Changes::of(program, &function.body);
            let is_seen_outside = |var: &Var| {
                let is_rebound = changes.rebound.contains(var) || rebound_inside.contains(var);
                let is_same_value = function.params.contains(var) && !is_rebound;
                is_same_value || program.variable(*var).owner != Some(id)
            };
            let changed: BTreeSet<Var> =
                changes.all().into_iter().filter(is_seen_outside).collect();
            is_growing |= changed.len() > function.changed.len();
            program.functions[id.0 as usize].changed = changed;
        }
    }
}

fn find_stable(program: &mut Program) {
    let mut bindings = vec![0; program.variables.len()];
    let mut values: BTreeMap<Var, Expr> = BTreeMap::new();
    for function in &program.functions {
        for param in &function.params {
            bindings[param.0 as usize] += 1;
        }
    }
    for owner in program.owners() {
        let body = program.body(owner);
        let changes = Changes::of(program, body);
        let mut unstable = changes.mutated;
        for var in changes.rebound {
            bindings[var.0 as usize] += 1;
        }
        each_stmt(body, &mut |stmt| match &stmt.kind {
            StmtKind::While { .. } | StmtKind::For { .. } => {
                unstable.extend(Changes::of(program, std::slice::from_ref(stmt)).rebound);
            }
            StmtKind::Assign { target, value } => {
                values.extend(target.as_var().map(|var| (var, value.clone())));
            }
            _ => {}
        });
        each_expr(body, &mut |expr| match &expr.kind {
            ExprKind::Lambda(lambda) => {
                for param in lambda.params.iter().filter_map(|it| it.target.as_var()) {
                    bindings[param.0 as usize] += 1;
                }
            }
            ExprKind::Comprehension(comprehension) => {
                for clause in &comprehension.clauses {
                    if let crate::ast::Clause::For { target, .. } = clause {
                        unstable.extend(target.mentions());
                    }
                }
            }
            _ => {}
        });
        for var in unstable {
            bindings[var.0 as usize] += 2;
        }
    }
    for (index, variable) in program.variables.iter_mut().enumerate() {
        variable.is_stable = bindings[index] == 1;
        if variable.is_stable {
            variable.value = values.remove(&Var(index as u32));
        }
    }
}

fn mentions(block: &[Stmt]) -> BTreeSet<Var> {
    let mut found = BTreeSet::new();
    each_expr(block, &mut |expr| found.extend(expr.as_var()));
    found
}

/// A top-level value is computed at its first use, so it must have no effect and call no function.
fn find_constants(program: &mut Program, mut used: BTreeSet<Var>) {
    let bodies = program.functions.iter().map(|function| &function.body);
    used.extend(bodies.flat_map(|body| mentions(body)));
    for stmt in program.script.iter().rev() {
        if let StmtKind::Assign { target, value } = &stmt.kind
            && target.as_var().is_some_and(|var| used.contains(&var))
        {
            used.extend(value.mentions());
        }
    }
    for stmt in std::mem::take(&mut program.script) {
        if let StmtKind::Assign { target, value } = &stmt.kind
            && let Some(var) = target.as_var()
            && used.contains(&var)
            && program.variable(var).is_stable
            && is_constant(program, value)
        {
            program.constants.insert(var, (stmt.span, value.clone()));
        } else {
            program.script.push(stmt);
        }
    }
}

fn is_constant(program: &Program, value: &Expr) -> bool {
    let mut is_constant = Changes::of_expr(program, value).all().is_empty();
    value.walk(&mut |part| {
        is_constant &= match &part.kind {
            ExprKind::Var(var) => {
                let declared = program.variable(*var).span;
                program.constants.contains_key(var) || value.span.contains(declared)
            }
            ExprKind::Function(_) | ExprKind::Sequence(_) => false,
            ExprKind::Global(name) => !crate::library::has_effect(name),
            _ => true,
        };
    });
    is_constant
}

fn pass_captured(program: &mut Program) {
    let mut captured: Vec<BTreeSet<Var>> = vec![BTreeSet::new(); program.functions.len()];
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for id in program.function_ids() {
            let mut needed = BTreeSet::new();
            each_expr(&program.function(id).body, &mut |expr| {
                needed.extend(expr.as_var());
                if let Some(callee) = called(expr) {
                    needed.extend(&captured[callee.0 as usize]);
                }
            });
            needed.retain(|var| {
                program.variable(*var).owner != Some(id) && !program.constants.contains_key(var)
            });
            is_growing |= needed.len() > captured[id.0 as usize].len();
            captured[id.0 as usize] = needed;
        }
    }
    program.rewrite_bodies(|_, _, body| {
        rewrite_exprs(body, &mut |expr| {
            if let ExprKind::Call(call) = &mut expr.kind
                && let Some(id) = called(&call.callee)
            {
                let further = captured[id.0 as usize].iter();
                call.args
                    .extend(further.map(|var| build::var(*var, call.callee.span)));
            }
        });
    });
    for (function, captured) in program.functions.iter_mut().zip(captured) {
        function.params.extend(captured);
    }
}

fn find_outputs(program: &mut Program) {
    let mut outputs: BTreeSet<(FunctionId, Var)> = BTreeSet::new();
    let mentioned = program.mentioned_functions();
    for id in program.function_ids() {
        // One that is not called yet, and returns nothing, is there for what it changes.
        let mut is_for_changes = !mentioned.contains(&id);
        each_stmt(&program.function(id).body, &mut |stmt| {
            is_for_changes &= !matches!(stmt.kind, StmtKind::Return(Some(_)));
        });
        let changed = program.function(id).changed.iter();
        let outer =
            changed.filter(|var| is_for_changes || program.variable(**var).owner != Some(id));
        outputs.extend(outer.map(|var| (id, *var)));
    }
    let mut count = None;
    while count.replace(outputs.len()) != Some(outputs.len()) {
        for owner in program.owners() {
            add_needed_outputs(program, owner, &mut outputs);
        }
    }
    for id in program.function_ids() {
        let function = &mut program.functions[id.0 as usize];
        function.outputs = function.params.clone();
        function.outputs.retain(|var| outputs.contains(&(id, *var)));
    }
}

/// A changed argument is given back if the caller may look at it again.
fn add_needed_outputs(
    program: &Program,
    caller: Option<FunctionId>,
    outputs: &mut BTreeSet<(FunctionId, Var)>,
) {
    let body = program.body(caller);
    let mut later: BTreeMap<Var, usize> = BTreeMap::new();
    for stmt in body.iter().rev() {
        let stmt = std::slice::from_ref(stmt);
        let mut is_repeated = false;
        each_stmt(stmt, &mut |inner| {
            is_repeated |= matches!(inner.kind, StmtKind::While { .. } | StmtKind::For { .. });
        });
        each_expr(stmt, &mut |expr| match expr.kind {
            ExprKind::Var(var) => *later.entry(var).or_default() += 1,
            ExprKind::Comprehension(_) => is_repeated = true,
            _ => {}
        });
        each_expr(stmt, &mut |expr| {
            let ExprKind::Call(call) = &expr.kind else {
                return;
            };
            let Some(id) = called(&call.callee) else {
                return;
            };
            let callee = program.function(id);
            for (param, arg) in callee.params.iter().zip(&call.args) {
                let Some(var) = arg.as_var().filter(|_| callee.changed.contains(param)) else {
                    continue;
                };
                let is_passed_on = caller.is_some_and(|caller| outputs.contains(&(caller, var)));
                if is_repeated || is_passed_on || later[&var] > 1 {
                    outputs.insert((id, *param));
                }
            }
        });
    }
}
