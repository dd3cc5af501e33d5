//! Which variables may still be read after a branch or a loop, and at the head of a loop.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Program;
use crate::ast::{Expr, ExprKind, NodeId, Stmt, StmtKind, Var};
use crate::visit::each_expr;

type Vars = BTreeSet<Var>;

#[derive(Default)]
pub(crate) struct Liveness {
    pub after: FxHashMap<NodeId, Vars>,
    pub at_head: FxHashMap<NodeId, Vars>,
}

/// What is live where each jump goes.
#[derive(Clone, Copy)]
struct Exits<'a> {
    on_return: &'a Vars,
    on_break: &'a Vars,
    on_continue: &'a Vars,
    /// A loop's body is read twice, and only the second reading is exact.
    is_exact: bool,
}

impl Liveness {
    pub fn of(program: &Program) -> Liveness {
        let mut liveness = Liveness::default();
        for owner in program.owners() {
            let outputs = owner.iter().flat_map(|id| &program.function(*id).outputs);
            liveness.body(program.body(owner), &outputs.copied().collect());
            each_expr(program.body(owner), &mut |expr| liveness.lambda(expr));
        }
        for (_, value) in program.constants.values() {
            value.walk(&mut |expr| liveness.lambda(expr));
        }
        liveness
    }

    fn lambda(&mut self, expr: &Expr) {
        if let ExprKind::Lambda(lambda) = &expr.kind {
            self.body(&lambda.body, &Vars::new());
        }
    }

    fn body(&mut self, body: &[Stmt], outputs: &Vars) {
        let exits = Exits {
            on_return: outputs,
            on_break: outputs,
            on_continue: outputs,
            is_exact: true,
        };
        self.block(body, outputs.clone(), exits);
    }

    fn block(&mut self, block: &[Stmt], mut live: Vars, exits: Exits) -> Vars {
        for stmt in block.iter().rev() {
            if !stmt.blocks().is_empty() {
                self.after.insert(stmt.id, live.clone());
            }
            live = self.stmt(stmt, live, exits);
        }
        live
    }

    fn stmt(&mut self, stmt: &Stmt, after: Vars, exits: Exits) -> Vars {
        let mut live = match &stmt.kind {
            StmtKind::Assign { target, value } => {
                let mut live = before_binding(target, after);
                live.extend(value.mentions());
                return live;
            }
            StmtKind::Return(_) => exits.on_return.clone(),
            StmtKind::Break => exits.on_break.clone(),
            StmtKind::Continue => exits.on_continue.clone(),
            StmtKind::Raise(_) => Vars::new(),
            StmtKind::If { yes, no, .. } => {
                let mut live = self.block(yes, after.clone(), exits);
                live.extend(self.block(no, after, exits));
                live
            }
            StmtKind::While { .. } => self.repeat(stmt, &after, exits),
            StmtKind::For { iterable, .. } => {
                let mut live = self.repeat(stmt, &after, exits);
                live.extend(iterable.mentions());
                return live;
            }
            _ => after,
        };
        live.extend(stmt.exprs().into_iter().flat_map(Expr::mentions));
        live
    }

    fn repeat(&mut self, stmt: &Stmt, after: &Vars, exits: Exits) -> Vars {
        let (body, step, otherwise) = match &stmt.kind {
            StmtKind::While {
                body,
                step,
                otherwise,
                ..
            } => (body, &step[..], otherwise),
            StmtKind::For {
                body, otherwise, ..
            } => (body, &[][..], otherwise),
            _ => return after.clone(),
        };
        let mut head = self.block(otherwise, after.clone(), exits);
        if let StmtKind::While { test, .. } = &stmt.kind {
            if matches!(test.kind, ExprKind::Bool(true)) {
                head.clear();
            }
            head.extend(test.mentions());
        }
        for is_exact in [false].into_iter().chain(exits.is_exact.then_some(true)) {
            let mut inner = Exits {
                on_break: after,
                is_exact,
                ..exits
            };
            let next = self.block(step, head.clone(), inner);
            inner.on_continue = &next;
            let live = self.block(body, next.clone(), inner);
            head.extend(match &stmt.kind {
                StmtKind::For { target, .. } => before_binding(target, live),
                _ => live,
            });
        }
        self.at_head.insert(stmt.id, head.clone());
        head
    }
}

fn before_binding(target: &Expr, mut live: Vars) -> Vars {
    let parts = target.targets();
    for var in parts.iter().filter_map(|part| part.as_var()) {
        live.remove(&var);
    }
    for place in parts.iter().filter(|part| part.as_var().is_none()) {
        live.extend(place.mentions());
    }
    live
}
