//! Which variables some code binds anew, and which it changes in place.

use std::collections::BTreeSet;

use super::Program;
use crate::ast::{Call, Expr, ExprKind, Stmt, StmtKind, Var};
use crate::library::is_changing_method;
use crate::visit::each_stmt;

#[derive(Default)]
pub(crate) struct Changes {
    /// Once for each place that binds it.
    pub rebound: Vec<Var>,
    pub mutated: BTreeSet<Var>,
}

impl Changes {
    pub fn of(program: &Program, block: &[Stmt]) -> Changes {
        let mut changes = Changes::default();
        changes.add_block(program, block);
        changes
    }

    pub fn of_expr(program: &Program, expr: &Expr) -> Changes {
        let mut changes = Changes::default();
        changes.add_expr(program, expr);
        changes
    }

    pub fn all(&self) -> BTreeSet<Var> {
        self.rebound.iter().chain(&self.mutated).copied().collect()
    }

    fn add_block(&mut self, program: &Program, block: &[Stmt]) {
        each_stmt(block, &mut |stmt| {
            if let StmtKind::Assign { target, .. }
            | StmtKind::Update { target, .. }
            | StmtKind::For { target, .. }
            | StmtKind::Delete(target) = &stmt.kind
            {
                self.add_target(target);
            }
            for expr in stmt.exprs() {
                self.add_expr(program, expr);
            }
        });
    }

    fn add_target(&mut self, target: &Expr) {
        for part in target.targets() {
            match &part.kind {
                ExprKind::Var(var) => self.rebound.push(*var),
                ExprKind::Slice(whole, _) => self.mutated.extend(whole.root()),
                _ => self.mutated.extend(part.root()),
            }
        }
    }

    fn add_expr(&mut self, program: &Program, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(assignment) => self.add_target(&assignment.target),
            ExprKind::Lambda(lambda) => self.add_block(program, &lambda.body),
            ExprKind::Call(call) => self.add_call(program, call),
            _ => {}
        }
        for child in expr.children() {
            self.add_expr(program, child);
        }
    }

    fn add_call(&mut self, program: &Program, call: &Call) {
        if let Some(place) = program.changed_place(call) {
            self.mutated.extend(place.root());
        }
        let ExprKind::Function(id) = call.callee.kind else {
            return;
        };
        let callee = program.function(id);
        let declared = &callee.params[..callee.defaults.len()];
        for (param, arg) in declared.iter().zip(&call.args) {
            if callee.changed.contains(param) {
                self.mutated.extend(arg.as_var());
            }
        }
        let outer = callee.changed.iter().filter(|var| !declared.contains(var));
        self.mutated.extend(outer);
    }
}

impl Program {
    /// The variable, or the part of one, that a call of a method such as `append` changes.
    pub(crate) fn changed_place<'a>(&self, call: &'a Call) -> Option<&'a Expr> {
        match &call.callee.kind {
            ExprKind::Attribute(receiver, name) if is_changing_method(self.language, name) => {
                receiver.root().map(|_| &**receiver)
            }
            _ => None,
        }
    }

    /// Whether a call binds a variable anew, and so must be a statement.
    pub(crate) fn is_changing_call(&self, call: &Call) -> bool {
        match call.callee.kind {
            ExprKind::Function(id) => !self.function(id).outputs.is_empty(),
            _ => self.changed_place(call).is_some(),
        }
    }
}
