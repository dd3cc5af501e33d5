//! Rules that decide from the present readings alone.

use super::{Action, NEVER, on_condition};
use crate::Difficulty::{self, Easy, Hard, Medium};
use crate::condition::Condition;
use crate::draft::{Draft, Rule, Type};

pub fn threshold(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    let action = draft.action();
    let condition = match (difficulty, draft.rng.u8(..4)) {
        (Easy, _) => draft.comparison(),
        (Medium, 0 | 1) => draft.range(),
        (Medium, 2) => Condition::all(&[draft.comparison(), draft.simple()]),
        (Medium, _) => Condition::any(&[draft.comparison(), draft.simple()]),
        (Hard, 0) => Condition::all(&[draft.simple(), draft.range()]),
        (Hard, 1) => Condition::any(&[draft.comparison(), draft.simple(), draft.simple()]),
        (Hard, 2) => Condition::all(&[draft.comparison(), draft.simple(), draft.state()]),
        (Hard, _) => {
            let condition = draft.comparison();
            let wording = on_condition(&action.words, &condition.words);
            return vetoed(draft, &wording, &action, condition);
        }
    };
    exactly(
        on_condition(&action.words, &condition.words),
        &action.title,
        condition,
    )
}

pub fn interlock(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    let action = draft.action();
    let condition = match (difficulty, draft.rng.bool()) {
        (Easy | Hard, true) => Condition::all(&[draft.state(), draft.comparison()]),
        (Easy | Hard, false) => Condition::all(&[draft.comparison(), draft.state()]),
        (Medium, true) => Condition::all(&[draft.state(), draft.state(), draft.comparison()]),
        (Medium, false) => Condition::all(&[draft.state(), draft.range()]),
    };
    let (act, needs) = (&action.words, &condition.words);
    let when = "(if|when|while)";
    let permits = format!(
        "{act} only {when} {needs}|only {act} {when} {needs}|it is (safe|allowed) to {act} only {when} {needs}|(allow|permit) the (system|controller) to {act} only {when} {needs}|{act}(,|) (provided that|as long as) {needs}"
    );
    if difficulty == Hard {
        return vetoed(draft, &format!("({permits})"), &action, condition);
    }
    let wording = format!("({permits}|(do not|never|don't|refuse to) {act} unless {needs})");
    exactly(wording, &action.title, condition)
}

/// True just when the condition holds.
pub fn exactly(wording: String, title: &str, condition: Condition) -> Rule {
    let (ensures, body) = (
        format!("result == ({})", condition.code),
        condition.code.clone(),
    );
    Rule::new(wording, title, Type::Bool, ensures, body, move |inputs| {
        condition.holds(inputs)
    })
}

fn vetoed(draft: &mut Draft, wording: &str, action: &Action, condition: Condition) -> Rule {
    let veto = draft.simple();
    Rule::new(
        format!("{wording}{NEVER} {}", veto.words),
        &action.title,
        Type::Bool,
        format!("not (result && {})", veto.code),
        format!("{} && {}", condition.code, veto.negated()),
        move |inputs| condition.holds(inputs) && !veto.holds(inputs),
    )
}
