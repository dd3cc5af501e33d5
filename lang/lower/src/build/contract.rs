//! Contracts, checked at every call, and taken apart for the verifier.

use super::local::Binding;
use super::{Builder, Dest, Value, export, tree};
use crate::context::Context;
use crate::mir::{Atom, Exit, FuncId, Origin, Step, Ty};
use rustc_hash::FxHashSet;
use sno_std::host::{Failure, HostCall};
use sno_types::{Clause, Contract, DefId, Expr, ExprKind, Function, LocalId, Pattern, Statement};

/// How many values the messages of one list of clauses may show in all, before they share the code.
const MAX_SHOWN_APART: usize = 64;

impl<'a> Builder<'_, 'a> {
    pub(super) fn under_contract(
        &mut self,
        function: &'a Function,
        contract: &'a Contract,
    ) -> Exit {
        let named = self.named_params(function, contract, &[]);
        self.enforce(&contract.requires, Failure::Precondition, contract, &named);
        if contract.ensures.is_empty() {
            return self.finish(&function.body, Dest::Return);
        }
        Exit::Return(self.ensured_result(function, contract).atom)
    }

    /// The parameters, as the message of a violation lists them.
    fn named_params(
        &self,
        function: &Function,
        contract: &Contract,
        left_out: &[LocalId],
    ) -> Vec<(String, Value)> {
        let mut named = Vec::new();
        let params = function.params.iter().zip(&contract.param_names);
        for (position, (param, name)) in params.enumerate() {
            let name = match name {
                Some(name) => name.to_string(),
                None => format!("argument {}", position + 1),
            };
            if let Binding::Value(value) = self.env[param]
                && !left_out.contains(param)
            {
                named.push((name, value));
            }
        }
        named
    }

    fn ensured_result(&mut self, function: &'a Function, contract: &'a Contract) -> Value {
        // To keep an array only for the message would make the body's update of it a copy.
        let mentioned = mentioned_by(&contract.ensures);
        let mut left_out = function.params.clone();
        left_out.retain(|param| {
            matches!(self.env[param], Binding::Value(value) if self.cx.holds_array(value.ty))
                && !mentioned.contains(param)
        });
        let mut named = self.named_params(function, contract, &left_out);
        let result = self.value(&function.body);
        self.env.insert(contract.result, Binding::Value(result));
        named.push(("result".to_owned(), result));
        self.enforce(&contract.ensures, Failure::Postcondition, contract, &named);
        result
    }

    fn enforce(
        &mut self,
        clauses: &'a [Clause],
        failure: Failure,
        contract: &Contract,
        named: &[(String, Value)],
    ) {
        let what = match failure {
            Failure::Precondition => "precondition",
            _ => "postcondition",
        };
        let failure = Atom::I64(failure as i64);
        let headline = |b: &mut Self, clause: &Clause| {
            let function = &contract.function_name;
            b.cx.text(format!("{function}: {what} violated: {}", clause.text))
        };
        if clauses.len() * named.len() <= MAX_SHOWN_APART || self.in_library {
            return self.test_each(clauses, |b, clause| {
                let headline = headline(b, clause);
                let message = b.append_values(headline, named);
                b.fail_with(failure, clause.test.span, message)
            });
        }
        if self.cx.target.is_device() {
            return self.test_each(clauses, |_, _| Exit::Unreachable);
        }
        self.attempt(|b, all_met| {
            let (label, mut site_type) = (b.frame.label(), Ty::INT);
            let body = b.block(|b| {
                b.test_each(clauses, |b, clause| {
                    let site = b.site(clause.test.span);
                    site_type = site.ty;
                    Exit::Jump(label, vec![headline(b, clause), site.atom])
                });
                all_met
            });
            let [headline, site] = [Ty::STRING, site_type].map(|ty| b.frame.var(b.cx.repr(ty)));
            b.steps.push(Step::Join {
                label,
                params: vec![headline, site],
                body,
            });
            let message = b.append_values(Atom::Var(headline), named);
            let args = [
                (failure, Ty::INT),
                (Atom::Var(site), site_type),
                (message, Ty::STRING),
            ];
            let args = args.map(|(atom, ty)| Value { atom, ty });
            b.host(HostCall::Fail, &args, Ty::UNIT);
            Exit::Unreachable
        });
    }

    fn test_each(
        &mut self,
        clauses: &'a [Clause],
        mut violated: impl FnMut(&mut Self, &Clause) -> Exit,
    ) {
        for clause in clauses {
            self.attempt(|b, go_on| {
                b.conditional(&clause.test, |_| go_on, |b| violated(b, clause))
            });
        }
    }

    fn append_values(&mut self, mut message: Atom, named: &[(String, Value)]) -> Atom {
        for (position, (name, value)) in named.iter().enumerate() {
            let separator = if position == 0 { ", with" } else { "," };
            message = self.append_text(message, &format!("{separator} {name} = "));
            message = self.append_shown(message, *value, true);
        }
        message
    }
}

/// The locals that the clauses name. Each clause opens by taking apart the parameters that are written
/// as tuples or records, and those count only if it names one of their parts.
fn mentioned_by(clauses: &[Clause]) -> FxHashSet<LocalId> {
    let mut mentioned = FxHashSet::default();
    for clause in clauses {
        let mut taken_apart = Vec::new();
        let mut test = &clause.test;
        if let ExprKind::Block(statements, last) = &test.kind
            && let Some(all) = statements.iter().map(local_taken_apart).collect()
        {
            (taken_apart, test) = (all, &**last);
        }
        tree::walk(test, &mut |expr| {
            if let ExprKind::Local(local) = expr.kind {
                mentioned.insert(local);
            }
        });
        for (pattern, whole) in taken_apart.into_iter().rev() {
            if binds_any(pattern, &mentioned) {
                mentioned.insert(whole);
            }
        }
    }
    mentioned
}

fn local_taken_apart(statement: &Statement) -> Option<(&Pattern, LocalId)> {
    let Statement::Bind(pattern, value) = statement else {
        return None;
    };
    match value.kind {
        ExprKind::Local(local) => Some((pattern, local)),
        _ => None,
    }
}

fn binds_any(pattern: &Pattern, locals: &FxHashSet<LocalId>) -> bool {
    let binds = |part: &Pattern| binds_any(part, locals);
    match pattern {
        Pattern::Wildcard | Pattern::Literal(_) => false,
        Pattern::Bind(local) => locals.contains(local),
        Pattern::Constructor(_, _, parts) => parts.iter().any(binds),
        Pattern::List { items, rest } => items.iter().chain(rest.as_deref()).any(binds),
        Pattern::Record(fields) => fields.iter().any(|(_, part)| binds(part)),
        Pattern::Alternatives(either) => either.names.iter().any(|(name, _)| locals.contains(name)),
    }
}

/// Starts a function with every parameter of a definition's type. It also gives the arguments
/// that the equations do not name, and the type of the result.
fn with_params_of<'c, 'a>(cx: &'c mut Context<'a>, id: DefId) -> (Builder<'c, 'a>, Vec<Atom>, Ty) {
    let (def, ty) = (cx.program.def(id), cx.default_type(id));
    let (params, result) = cx.all_params(ty);
    let mut b = Builder::for_definition(cx, id);
    b.cx.bind(&mut b.substitution, def.ty, ty);
    let mut locals = def.function.iter().flat_map(|function| &function.params);
    let mut further = Vec::new();
    for ty in params {
        let param = b.param(ty);
        match locals.next() {
            Some(local) => drop(b.env.insert(*local, Binding::Value(param))),
            None => further.push(param.atom),
        }
    }
    (b, further, result)
}

fn contract_of<'a>(cx: &Context<'a>, id: DefId) -> Option<(&'a Function, &'a Contract)> {
    let function = cx.program.def(id).function.as_ref()?;
    Some((function, function.contract.as_deref()?))
}

/// The functions of [`crate::Exports::Contract`].
pub fn contract_parts(cx: &mut Context<'_>, id: DefId) -> Vec<FuncId> {
    let Some((function, contract)) = contract_of(cx, id) else {
        return vec![export::rule(cx, id)];
    };
    let mut parts = Vec::new();
    for clause in &contract.requires {
        let (mut b, ..) = with_params_of(cx, id);
        let holds = b.atom(&clause.test);
        parts.push(b.define(Ty::BOOL, holds));
    }
    let (mut b, further, result) = with_params_of(cx, id);
    b.origin = Origin::Definition(id);
    let value = b.ensured_result(function, contract);
    let value = b.apply(value, further);
    parts.push(b.define(result, value));
    parts
}

/// The function of [`crate::Exports::Refusal`].
pub fn refusal(cx: &mut Context<'_>, id: DefId) -> FuncId {
    let clauses = contract_of(cx, id).map_or(&[][..], |(_, contract)| &contract.requires);
    let (b, ..) = with_params_of(cx, id);
    b.first_false(clauses.iter().map(|clause| &clause.test))
}

impl<'a> Builder<'_, 'a> {
    /// Completes a function that gives the position of the first test that fails, or else -1.
    pub(super) fn first_false(mut self, tests: impl IntoIterator<Item = &'a Expr>) -> FuncId {
        for (position, test) in (0..).zip(tests) {
            let fails = |_: &mut Builder| Exit::Return(Atom::I64(position));
            self.attempt(|b, go_on| b.conditional(test, |_| go_on, fails));
        }
        self.define(Ty::INT, Atom::I64(-1))
    }
}
