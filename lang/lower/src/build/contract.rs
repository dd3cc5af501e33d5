//! Contracts, checked at every call.

use super::local::Binding;
use super::{Builder, Dest, Value};
use crate::mir::{Atom, Exit};
use sno_std::host::Failure;
use sno_types::{Clause, Contract, Function};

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
        self.enforce(&contract.requires, "precondition", contract, &named);
        if contract.ensures.is_empty() {
            return self.finish(&function.body, Dest::Return);
        }
        let result = self.value(&function.body);
        self.env.insert(contract.result, Binding::Value(result));
        named.push(("result".to_owned(), result));
        self.enforce(&contract.ensures, "postcondition", contract, &named);
        Exit::Return(result.atom)
    }

    fn enforce(
        &mut self,
        clauses: &'a [Clause],
        what: &str,
        contract: &Contract,
        named: &[(String, Value)],
    ) {
        for clause in clauses {
            let violated = |b: &mut Self| {
                let mut message = b.cx.text(format!(
                    "{}: {what} violated: {}",
                    contract.function_name, clause.text
                ));
                for (position, (name, value)) in named.iter().enumerate() {
                    let separator = if position == 0 { ", with" } else { "," };
                    message = b.append_text(message, &format!("{separator} {name} = "));
                    message = b.append_shown(message, *value, true);
                }
                b.fail_with(
                    Atom::I64(Failure::ContractViolation as i64),
                    clause.test.span,
                    message,
                )
            };
            self.attempt(|b, go_on| b.conditional(&clause.test, |_| go_on, violated));
        }
    }
}
