//! Runs what `ensures` says of the result alone on the declared safe result.

use sno_ir::HostCall;
use sno_lower::{Exports, Lowering, Target};
use sno_syntax::{Code, Diagnostic, Report};
use sno_types::{Checked, DefId, Program};

use crate::device::refuse;
use crate::run::call_once;
use crate::{Scalar, Value};

/// Refuses a safe result that the rule itself could never give.
pub fn check_safe_results(checked: &Checked) -> Result<(), Vec<Report>> {
    let Some(program) = checked.program() else {
        return Ok(());
    };
    let errors = checked
        .rules()
        .filter_map(|(_, rule)| forbidden(checked, program, rule));
    refuse(checked, errors.collect())
}

fn forbidden(checked: &Checked, program: &Program, rule: DefId) -> Option<Diagnostic> {
    let (literal, span) = program.safe_state(rule)?.result.as_ref()?;
    let (def, safe) = (program.def(rule), Value::of_literal(literal));
    let promises = def.function.as_ref()?.promises_of_result();
    if promises.is_empty() {
        return None;
    }
    sno_budget::check_now();
    let target = Target {
        imports_pins: true,
        ..Target::default()
    };
    // What keeps it from compiling is reported when the rule is compiled.
    let lower = || Lowering::new().lower_for(program, Exports::Promises(rule), target);
    let module = sno_budget::catch_panic(lower).ok()?.ok()?.module;
    // A clause that reads a pin is not about the result alone.
    if module
        .imports
        .iter()
        .any(|import| import.call == HostCall::GpioRead)
    {
        return None;
    }
    let clause = match call_once(&module, &def.name, Scalar::Int, &[safe]) {
        Some(Value::Int(position)) => {
            let broken = promises.get(usize::try_from(position).ok()?)?;
            format!("`ensures {}`", checked.sources.slice(broken.span))
        }
        _ => "its `ensures`, which cannot be evaluated for it".to_owned(),
    };
    Some(Diagnostic::error(
        Code::ContractViolation,
        *span,
        format!("The safe result {safe} of {} breaks {clause}", def.name),
        "Declare a safe result that the clause allows. If this one is meant to signal the fault, \
         allow it in the clause.",
    ))
}
