//! Runs what `ensures` says of the result alone on the declared safe result.

use sno_ir::HostCall;
use sno_syntax::{Code, Diagnostic, Report};
use sno_toolchain::{BuildError, Program, Target, Toolchain};
use sno_types::DefId;

use crate::Scalar;
use crate::device::refuse;
use crate::rule::safe_result;
use crate::run::metered;

/// Refuses a safe result that the rule itself could never give.
pub fn check_safe_results(toolchain: &Toolchain, checked: &Program) -> Result<(), Vec<Report>> {
    let errors = checked
        .rules()
        .filter_map(|(_, rule)| forbidden(toolchain, checked, rule));
    refuse(checked, errors.collect())
}

fn forbidden(toolchain: &Toolchain, checked: &Program, rule: DefId) -> Option<Diagnostic> {
    let program = checked.program()?;
    let (literal, span) = program.safe_state(rule)?.result.as_ref()?;
    let (def, safe) = (program.def(rule), safe_result(literal));
    let promises = def.function.as_ref()?.promises_of_result();
    if promises.is_empty() {
        return None;
    }
    sno_budget::check_now();
    // What keeps it from compiling is reported when the rule is compiled.
    let built = toolchain.build(checked, Target::Promises { rule }, &());
    let artifact = built.map_err(BuildError::rejection).ok()?;
    // A clause that reads a pin is not about the result alone.
    let imports = &artifact.ir.as_ref()?.imports;
    if imports
        .iter()
        .any(|import| import.call == HostCall::GpioRead)
    {
        return None;
    }
    let instance = metered(&artifact.bytes, &def.name);
    let clause = match instance.and_then(|mut instance| instance.call(&[safe])) {
        Ok(Scalar::Int(position)) => {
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
