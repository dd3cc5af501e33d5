//! Which functions of a file are verified, and what they take.

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::ast::{self, Decl};
use sno_types::{
    BinaryOp, Checked, Clause, Def, DefId, Expr, ExprKind, Fallback, LocalId, Program, TypeId,
    TypeView,
};

const RULE_PREFIX: &str = "rule_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Bool,
    Float,
    Unit,
    Other,
}

pub struct Candidate<'a> {
    pub name: &'a str,
    pub id: DefId,
    pub def: &'a Def,
    /// One for each arrow of its type.
    pub params: Vec<Kind>,
    pub param_names: Vec<String>,
    pub result: Kind,
    /// Whether any code names it. If none does, it cannot run inside itself.
    pub is_called: bool,
}

impl Candidate<'_> {
    pub fn is_rule(&self) -> bool {
        self.name.starts_with(RULE_PREFIX)
    }

    pub fn is_scalar(&self) -> bool {
        self.result != Kind::Other && !self.params.contains(&Kind::Other)
    }

    /// The position of the parameter in which a rule gets its last result.
    pub fn prev(&self) -> Option<usize> {
        let position = self.param_names.iter().position(|name| name == "prev")?;
        (self.is_rule() && self.params[position] == self.result).then_some(position)
    }

    /// Whether one demand of `requires` mentions both `prev` and another parameter.
    pub fn ties_prev_to_an_input(&self) -> bool {
        let (Some(position), Some(function)) = (self.prev(), &self.def.function) else {
            return false;
        };
        let Some(prev) = function.params.get(position) else {
            return false;
        };
        let mut demands: Vec<&Expr> = self.requires().iter().map(|clause| &clause.test).collect();
        while let Some(demand) = demands.pop() {
            if let ExprKind::Binary(BinaryOp::And, left, right) = &demand.kind {
                demands.extend([&**left, &**right]);
                continue;
            }
            let mut others = function.params.iter().filter(|param| *param != prev);
            if mentions(demand, *prev) && others.any(|other| mentions(demand, *other)) {
                return true;
            }
        }
        false
    }

    pub fn requires(&self) -> &[Clause] {
        contract(self.def).map_or(&[], |contract| &contract.requires)
    }
}

fn mentions(expr: &Expr, local: LocalId) -> bool {
    let mut found = matches!(expr.kind, ExprKind::Local(used) if used == local);
    expr.each_part(&mut |part| found = found || mentions(part, local));
    found
}

fn contract(def: &Def) -> Option<&sno_types::Contract> {
    def.function.as_ref()?.contract.as_deref()
}

/// The rules and the functions with contracts. A helper without one is covered through its
/// callers, so it is taken on its own only in a file that has nothing else.
pub fn candidates<'a>(checked: &'a Checked, program: &'a Program) -> Vec<Candidate<'a>> {
    let decls = &checked.syntax().decls;
    let written: FxHashMap<&str, &ast::Function> = decls
        .iter()
        .filter_map(|decl| match decl {
            Decl::Function(function) => Some((function.name.name.as_str(), function)),
            _ => None,
        })
        .collect();
    let mut callees = FxHashSet::default();
    for id in program.own_defs() {
        if let Some(function) = &program.def(id).function {
            function.each_part(&mut |part| note_callees(part, &mut callees));
        }
    }
    let candidate = |(name, id)| {
        let def = program.def(id);
        let (mut params, mut result) = (Vec::new(), def.ty);
        while let TypeView::Function(param, rest) = program.view(result) {
            params.push(kind(program, param));
            result = rest;
        }
        let param_name =
            |position| sno_rules::param_name(def, written.get(name).copied(), position);
        Candidate {
            name,
            id,
            def,
            param_names: (0..params.len()).map(param_name).collect(),
            params,
            result: kind(program, result),
            is_called: callees.contains(&id),
        }
    };
    let all = checked.definitions().map(candidate);
    let (marked, mut rest): (Vec<_>, Vec<_>) =
        all.partition(|one| one.is_rule() || contract(one.def).is_some());
    rest.retain(|one| !one.params.is_empty());
    if marked.is_empty() { rest } else { marked }
}

/// Adds the definitions that an expression names.
fn note_callees(expr: &Expr, callees: &mut FxHashSet<DefId>) {
    if let ExprKind::Def(id) = expr.kind {
        callees.insert(id);
    }
    expr.each_part(&mut |part| note_callees(part, callees));
}

fn kind(program: &Program, ty: TypeId) -> Kind {
    match program.view(ty) {
        TypeView::Int
        | TypeView::Variable {
            fallback: Fallback::Int,
            ..
        } => Kind::Int,
        TypeView::Bool => Kind::Bool,
        TypeView::Float => Kind::Float,
        TypeView::Unit => Kind::Unit,
        _ => Kind::Other,
    }
}
