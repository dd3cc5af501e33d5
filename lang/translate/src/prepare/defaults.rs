//! Python computes a default once. A parameter such as `memo={}`, which no call gives another value,
//! is thus one variable outside its function.

use super::{Changes, Program};
use crate::ast::{Expr, ExprKind, FunctionId, Var};
use crate::visit::{each_expr, rewrite_exprs};

pub(super) fn share(program: &mut Program) {
    for id in program.function_ids() {
        for position in (0..program.function(id).defaults.len()).rev() {
            if let Some(shared) = only_value(program, id, position) {
                replace_parameter(program, id, position, shared);
            }
        }
    }
}

/// The variable that holds a parameter's default, if the function changes that and it has no other.
fn only_value(program: &Program, id: FunctionId, position: usize) -> Option<Var> {
    let function = program.function(id);
    let shared = function.defaults[position]
        .as_ref()
        .and_then(Expr::as_var)?;
    let param = function.params[position];
    let changes = Changes::of(program, &function.body);
    let mut is_only = changes.mutated.contains(&param) && !changes.rebound.contains(&param);
    for owner in program.owners() {
        each_expr(program.body(owner), &mut |expr| {
            if let ExprKind::Call(call) = &expr.kind
                && matches!(call.callee.kind, ExprKind::Function(callee) if callee == id)
            {
                let arg = call.args.get(position).and_then(Expr::as_var);
                is_only &= arg == Some(shared) || arg == Some(param);
            }
        });
    }
    is_only.then_some(shared)
}

fn replace_parameter(program: &mut Program, id: FunctionId, position: usize, shared: Var) {
    let function = &mut program.functions[id.0 as usize];
    let param = function.params.remove(position);
    function.defaults.remove(position);
    function.annotations.remove(position);
    program.variables[shared.0 as usize].name = program.variable(param).name.clone();
    program.rewrite_bodies(|_, _, body| {
        rewrite_exprs(body, &mut |expr| match &mut expr.kind {
            ExprKind::Var(var) if *var == param => *var = shared,
            ExprKind::Call(call) => {
                if matches!(call.callee.kind, ExprKind::Function(callee) if callee == id) {
                    call.args.remove(position);
                }
            }
            _ => {}
        });
    });
}
