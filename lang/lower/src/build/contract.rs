//! Contracts, checked at every call.

use super::local::Binding;
use super::{Builder, Dest, Value};
use crate::mir::{Atom, Exit, Step, Ty};
use sno_std::host::{Failure, HostCall};
use sno_types::{Clause, Contract, Function};

/// How many values the messages of one list of clauses may show in all, before they share the code.
const MAX_SHOWN_APART: usize = 64;

impl<'a> Builder<'_, 'a> {
    pub(super) fn under_contract(
        &mut self,
        function: &'a Function,
        contract: &'a Contract,
    ) -> Exit {
        let mut named: Vec<(String, Value)> = Vec::new();
        for (position, (param, name)) in function
            .params
            .iter()
            .zip(&contract.param_names)
            .enumerate()
        {
            if let Binding::Value(value) = self.env[param] {
                named.push((
                    name.as_deref()
                        .map_or_else(|| format!("argument {}", position + 1), str::to_owned),
                    value,
                ));
            }
        }
        self.enforce(&contract.requires, Failure::Precondition, contract, &named);
        if contract.ensures.is_empty() {
            return self.finish(&function.body, Dest::Return);
        }
        let result = self.value(&function.body);
        self.env.insert(contract.result, Binding::Value(result));
        named.push(("result".to_owned(), result));
        self.enforce(&contract.ensures, Failure::Postcondition, contract, &named);
        Exit::Return(result.atom)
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
            b.host(HostCall::Fail.import_name(), &args, Ty::UNIT);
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
