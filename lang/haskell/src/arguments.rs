//! Delays an argument that can fail, where the function may not need it.

use crate::laziness::{has_partial_call, needs};
use crate::term::{Form, Term};

fn equations(function: &mut Term) -> Vec<&mut Term> {
    match function.form {
        Form::Equations => function.parts.iter_mut().collect(),
        Form::Lambda(_) => vec![function],
        _ => Vec::new(),
    }
}

fn is_identifier(pattern: &str) -> bool {
    pattern.starts_with(|c: char| c.is_lowercase() || c == '_')
        && !["true", "false"].contains(&pattern)
}

/// Whether no equation matches the parameter, and one can do without it.
fn may_be_unneeded(function: &mut Term, position: usize) -> bool {
    let mut is_unneeded = false;
    for equation in equations(function) {
        let Form::Lambda(params) = &equation.form else {
            return false;
        };
        let Some(param) = params.get(position).filter(|param| is_identifier(param)) else {
            return false;
        };
        is_unneeded |= !needs(&equation.parts[0], std::slice::from_ref(param));
    }
    is_unneeded
}

/// The argument at a position, if the term calls the function with one.
fn argument<'t>(term: &'t Term, function: &str, position: usize) -> Option<&'t Term> {
    if !matches!(term.form, Form::Apply) || !term.parts[0].is_name(function) {
        return None;
    }
    term.parts.get(position + 1)
}

fn delay_arguments(term: &mut Term, function: &str, position: usize) {
    for part in &mut term.parts {
        delay_arguments(part, function, position);
    }
    let Some(value) = argument(term, function, position) else {
        return;
    };
    term.parts[position + 1] = match value.parts.as_slice() {
        // It is passed on as it came.
        [getter, unit]
            if matches!((&value.form, &getter.form), (Form::Apply, Form::Name(_)))
                && unit.is_unit() =>
        {
            getter.clone()
        }
        _ if value.is_constant() => Term::delay(value.clone()),
        _ => Term::call("lazily", vec![Term::delay(value.clone())]),
    };
}

/// `terms` are all that can mention the function, and the one at `own` is its value. Gives whether
/// its type has changed.
pub(crate) fn delay_unneeded(function: &str, own: usize, terms: &mut [Term]) -> bool {
    let arity = equations(&mut terms[own])
        .first()
        .map_or(0, |first| match &first.form {
            Form::Lambda(params) => params.len(),
            _ => 0,
        });
    let mut has_changed = false;
    for position in 0..arity {
        let count =
            |test: &dyn Fn(&Term) -> bool| terms.iter().map(|term| term.count(test)).sum::<usize>();
        let is_risky =
            |term: &Term| argument(term, function, position).is_some_and(has_partial_call);
        let is_call = |term: &Term| argument(term, function, position).is_some();
        if count(&is_risky) == 0
            || count(&is_call) != count(&|term| term.is_name(function))
            || !may_be_unneeded(&mut terms[own], position)
        {
            continue;
        }
        for equation in equations(&mut terms[own]) {
            if let Form::Lambda(params) = &equation.form {
                let param = &params[position];
                equation.parts[0].substitute(param, &Term::name(param).apply(vec![Term::unit()]));
            }
        }
        for term in terms.iter_mut() {
            delay_arguments(term, function, position);
        }
        has_changed = true;
    }
    has_changed
}
