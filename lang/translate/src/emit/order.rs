//! Which loops do the same in any order, and so may go over a Python set.
//!
//! A variable that lasts from turn to turn may only gather, and each in one way: it counts, keeps
//! the greatest, or is filled. A list or a dictionary that is filled has no known order itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Translator;
use super::sharing::Vars;
use crate::ast::{BinaryOp, CompareOp, Expr, ExprKind, FunctionId, Stmt, StmtKind, Var};
use crate::library::has_effect;
use crate::prepare::{Changes, Program};
use crate::types::{Mark, Type};
use crate::visit::{Jumps, each_expr};

#[derive(Clone, PartialEq)]
enum Gathering {
    By(BinaryOp),
    Greatest,
    Least,
    Constant(String),
    Filling,
    Emptying,
}

struct Turn<'a> {
    types: &'a BTreeMap<Var, Type>,
    element: Option<Var>,
    /// The variables that a turn changes, and that a later one or the rest of the function reads.
    carried: Vars,
    gathered: BTreeMap<Var, Gathering>,
    results: BTreeSet<String>,
}

impl Translator<'_> {
    /// If so, what the body fills is noted to have no known order.
    pub(super) fn ignores_order(&mut self, target: &Expr, body: &[Stmt]) -> bool {
        let liveness = &self.program.liveness;
        let live = [&liveness.at_head, &liveness.after].map(|it| it.get(&self.frame.node));
        let is_live = |var: &Var| live.iter().flatten().any(|it| it.contains(var));
        let changed = Changes::of(self.program, body).all();
        let mut turn = Turn {
            types: &self.frame.env.types,
            element: target.as_var().filter(|it| !changed.contains(it)),
            carried: changed.into_iter().filter(is_live).collect(),
            gathered: BTreeMap::new(),
            results: BTreeSet::new(),
        };
        let is_exact = !Jumps::of(body).breaks
            && !target.mentions().iter().any(is_live)
            && !may_print(self.program, body, &mut BTreeSet::new())
            && turn.block(body)
            && turn.results.len() <= usize::from(turn.gathered.is_empty());
        for (var, how) in turn.gathered {
            match self.frame.env.types.get_mut(&var) {
                Some(Type::List(list)) if how == Gathering::Filling => list.is_unordered = true,
                Some(Type::Dict(dict)) if how != Gathering::Emptying => {
                    self.classes.mark(dict.class, Mark::Unordered)
                }
                _ => {}
            }
        }
        is_exact
    }
}

fn may_print(program: &Program, block: &[Stmt], seen: &mut BTreeSet<FunctionId>) -> bool {
    let mut found = false;
    each_expr(block, &mut |expr| match &expr.kind {
        ExprKind::Global(name) => found |= has_effect(name),
        ExprKind::Function(id) if seen.insert(*id) => {
            found |= may_print(program, &program.function(*id).body, seen)
        }
        // A function that was passed in may do anything.
        ExprKind::Call(call) => {
            found |=
                call.callee.root().is_some() && !matches!(call.callee.kind, ExprKind::Attribute(..))
        }
        _ => {}
    });
    found
}

fn constant(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::None | ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Text(_) => {
            Some(format!("{:?}", expr.kind))
        }
        ExprKind::Unary(op, operand) => Some(format!("{op:?} {}", constant(operand)?)),
        _ => None,
    }
}

impl Turn<'_> {
    fn is_apart(&self, expr: &Expr) -> bool {
        expr.mentions().is_disjoint(&self.carried)
    }

    fn block(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> bool {
        if let Some((var, how, operands)) = self
            .gathering(stmt)
            .filter(|it| self.carried.contains(&it.0))
        {
            let is_apart = operands.into_iter().all(|it| self.is_apart(it));
            return is_apart && *self.gathered.entry(var).or_insert(how.clone()) == how;
        }
        if let StmtKind::Return(result) = &stmt.kind {
            let result = result.as_ref().map_or(Some("None".to_owned()), constant);
            self.results.extend(result.clone());
            return result.is_some();
        }
        stmt.exprs().into_iter().all(|it| self.is_apart(it))
            && stmt.blocks().into_iter().all(|it| self.block(it))
    }

    /// The variable that a statement gathers into, how, and the other operands.
    fn gathering<'s>(&self, stmt: &'s Stmt) -> Option<(Var, Gathering, Vec<&'s Expr>)> {
        match &stmt.kind {
            StmtKind::Update { target, op, value } => self.update(target, *op, value),
            StmtKind::Assign { target, value } => self.assignment(target, value),
            StmtKind::Expr(Expr {
                kind: ExprKind::Call(call),
                ..
            }) => {
                let ExprKind::Attribute(receiver, name) = &call.callee.kind else {
                    return None;
                };
                let var = receiver.as_var()?;
                let how = match (self.types.get(&var)?, &**name) {
                    (Type::Set(..), "add" | "update") | (Type::List(_), "append" | "extend") => {
                        Gathering::Filling
                    }
                    (Type::Set(..), "discard" | "remove") => Gathering::Emptying,
                    _ => return None,
                };
                Some((var, how, call.args.iter().collect()))
            }
            // `if x > best: best = x`
            StmtKind::If { test, yes, no } if no.is_empty() => {
                let (ExprKind::Compare(left, links), [only]) = (&test.kind, &yes[..]) else {
                    return None;
                };
                let ([(op, right)], StmtKind::Assign { target, value }) = (&links[..], &only.kind)
                else {
                    return None;
                };
                let (best, new) = (target.as_var()?, value.as_var()?);
                let is_greater = match op {
                    CompareOp::Gt | CompareOp::Ge => true,
                    CompareOp::Lt | CompareOp::Le => false,
                    _ => return None,
                };
                let keeps_greater = match (left.as_var()?, right.as_var()?) {
                    sides if sides == (new, best) => is_greater,
                    sides if sides == (best, new) => !is_greater,
                    _ => return None,
                };
                let how = if keeps_greater {
                    Gathering::Greatest
                } else {
                    Gathering::Least
                };
                self.is_ordered(best).then_some((best, how, vec![value]))
            }
            _ => None,
        }
    }

    /// Of two sets, neither need be the greater.
    fn is_ordered(&self, var: Var) -> bool {
        self.types
            .get(&var)
            .is_some_and(|ty| ty.is_number() || *ty == Type::Text)
    }

    fn update<'s>(
        &self,
        target: &'s Expr,
        op: BinaryOp,
        value: &'s Expr,
    ) -> Option<(Var, Gathering, Vec<&'s Expr>)> {
        let (var, mut operands) = (target.root()?, vec![value]);
        let mut ty = self.types.get(&var)?;
        match &target.kind {
            ExprKind::Var(_) => {}
            ExprKind::Index(whole, key)
                if whole.as_var().is_some() && matches!(value.kind, ExprKind::Int(_)) =>
            {
                operands.push(key);
                ty = ty.parts().last()?;
            }
            _ => return None,
        }
        let how = match op {
            _ if !ty.is_whole() && *ty != Type::Never => return None,
            BinaryOp::Add | BinaryOp::Sub => BinaryOp::Add,
            BinaryOp::Mul | BinaryOp::BitXor | BinaryOp::BitAnd | BinaryOp::BitOr => op,
            _ => return None,
        };
        Some((var, Gathering::By(how), operands))
    }

    fn assignment<'s>(
        &self,
        target: &'s Expr,
        value: &'s Expr,
    ) -> Option<(Var, Gathering, Vec<&'s Expr>)> {
        if let ExprKind::Index(whole, key) = &target.kind {
            let var = whole.as_var()?;
            // Each turn has a key of its own.
            let is_own = matches!(self.types.get(&var)?, Type::Dict(_))
                && key.as_var() == Some(self.element?);
            return is_own.then_some((var, Gathering::Filling, vec![value]));
        }
        let var = target.as_var()?;
        let is_own = |expr: &Expr| expr.as_var() == Some(var);
        match &value.kind {
            ExprKind::Binary(op, left, right) if is_own(left) => self.update(target, *op, right),
            ExprKind::Call(call)
                if call.keywords.is_empty() && call.args.len() > 1 && self.is_ordered(var) =>
            {
                let how = match &call.callee {
                    callee if callee.is_global("max") => Gathering::Greatest,
                    callee if callee.is_global("min") => Gathering::Least,
                    _ => return None,
                };
                let others = call.args.iter().filter(|it| !is_own(it)).collect();
                call.args.iter().any(is_own).then_some((var, how, others))
            }
            _ => Some((var, Gathering::Constant(constant(value)?), Vec::new())),
        }
    }
}
