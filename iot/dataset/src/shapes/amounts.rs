//! Rules that limit an amount, or look one up.

use super::{OTHERWISE, WHEN, on_condition};
use crate::Difficulty::{self, Easy, Hard, Medium};
use crate::condition::{FALLING, RISING, Reading};
use crate::draft::{Draft, Meaning, Rule, Type};

pub fn safety(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    let (sensor, param) = draft.sensor(draft.vertical.outputs);
    let [low, high] = draft.numbers(&sensor.range);
    draft.try_around(&param, low);
    draft.try_around(&param, high);
    let (name, title) = (param.name.clone(), format!("limit {}", param.name));
    let output = Reading { sensor, param };
    let (it, least, most) = (output.subject(), output.amount(low), output.amount(high));
    let rule = |wording, body, meaning: Meaning| {
        Rule::new(
            wording,
            &title,
            Type::Int,
            format!("result <= {high}"),
            body,
            meaning,
        )
    };
    let cap = format!(
        "((limit|restrict) {it} to (|at most |a maximum of ){most}|cap {it} at {most}|(never|do not) let {it} (exceed|go above|go over) {most}|{it} must (not|never) (exceed|go above) {most}|(hold|keep) {it} (at or below|to no more than) {most})"
    );
    let capped = format!("min {high} {name}");
    if difficulty == Easy {
        if draft.rng.u8(..3) == 0 {
            let wording = format!("(|for safety, |to protect the hardware, |at all times, ){cap}");
            return rule(wording, capped, Box::new(move |inputs| high.min(inputs[0])));
        }
        let wording = format!(
            "(|for safety, )(clamp|keep|hold|limit|constrain|bound) {it} (between {least} and {most}|(to the range|within) {least} to {most}|to at least {least} and at most {most})"
        );
        let body = format!("clamp {low} {high} {name}");
        return rule(
            wording,
            body,
            Box::new(move |inputs| inputs[0].clamp(low, high)),
        );
    }

    let (mut wording, mut body) = (cap, capped);
    let reduces = difficulty == Hard || draft.rng.u8(..3) == 0;
    let strain = reduces.then(|| draft.simple());
    if let Some(strain) = &strain {
        wording += &format!(
            "(, or|, but|, and) (only|at most|no more than) {least} {WHEN} {}",
            strain.words
        );
        body = format!("? {} -> min {low} {name} : {body}", strain.code);
    }
    let danger = (difficulty == Hard || !reduces).then(|| draft.simple());
    if let Some(danger) = &danger {
        wording += &format!(
            "(, and|;|, but) (cut it to zero|set it to 0|shut it off|drop it to 0|give none) {WHEN} {}",
            danger.words
        );
        body = format!("? {} -> 0 : {body}", danger.code);
    }
    let meaning = move |inputs: &[i64]| match (&danger, &strain) {
        (Some(danger), _) if danger.holds(inputs) => 0,
        (_, Some(strain)) if strain.holds(inputs) => low.min(inputs[0]),
        _ => high.min(inputs[0]),
    };
    rule(wording, body, Box::new(meaning))
}

pub fn pattern_match(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    match difficulty {
        Easy => table(draft),
        Medium => bands(draft),
        Hard => limit_by_setting(draft),
    }
}

/// An amount for each numbered setting.
fn table(draft: &mut Draft) -> Rule {
    let (selector, output) = (
        draft.pick(draft.vertical.selectors),
        draft.pick_from(draft.vertical.outputs),
    );
    let (first, count) = (draft.rng.i64(0..=1), draft.rng.i64(2..=3));
    draft.param(selector, Type::Int, &[0, 1, 2, 3, 4]);
    let mut amount = || draft.numbers::<1>(&output.range)[0];
    let rows: Vec<(i64, i64)> = (first..first + count).map(|key| (key, amount())).collect();
    let fallback = [amount(), 0][usize::from(draft.rng.bool())];

    let link = draft.pick(&["in", "for", "at"]);
    let is_key_first = draft.rng.u8(..3) == 0;
    let row = |(key, value): &(i64, i64)| match is_key_first {
        true => format!("[{selector} {key}] gives [{value}]"),
        false => format!("[{value}] {link} [{selector} {key}]"),
    };
    let (listed, it) = (
        rows.iter().map(row).collect::<Vec<_>>().join(", "),
        format!("[the {}]", output.phrase),
    );
    let mut opener = format!("(choose|pick|look up|select) {it} (by|from the) [{selector}]:");
    if !is_key_first {
        opener = format!("({opener}|set {it} to|{it} (is|should be|must be))");
    }
    let wording = format!(
        "{opener} {listed}(, and|,|;) ([{fallback}] {OTHERWISE}|(otherwise|else) [{fallback}])"
    );
    let cases = rows
        .iter()
        .map(|(key, value)| (key.to_string(), value.to_string()))
        .collect();
    let meaning = move |inputs: &[i64]| {
        rows.iter()
            .find(|row| row.0 == inputs[0])
            .map_or(fallback, |row| row.1)
    };
    let ensures = "result >= 0".to_owned();
    Rule {
        cases,
        ..Rule::new(
            wording,
            output.phrase,
            Type::Int,
            ensures,
            fallback.to_string(),
            meaning,
        )
    }
}

/// A grade of 0, 1 or 2 for a reading.
fn bands(draft: &mut Draft) -> Rule {
    let reading = draft.reading();
    let [low, high] = draft.numbers(&reading.sensor.range);
    let (how, far, near) = match draft.rng.bool() {
        true => (draft.pick(&RISING), high, low),
        false => (draft.pick(&FALLING), low, high),
    };
    let (severe, mild) = (
        draft.compare(&reading, "it", how, far),
        draft.compare(&reading, "it", how, near),
    );
    let (it, two, one) = (reading.subject(), &severe.words, &mild.words);
    let wording = format!(
        "(grade|classify|rate|score) {it}(:| as) (2 (when|if) {two}, 1 (when|if) {one}|level 2 (when|if) {two}, level 1 (when|if) {one})(, and|,) (0 {OTHERWISE}|(otherwise|else) 0)"
    );
    let body = format!("? {} -> 2 : ? {} -> 1 : 0", severe.code, mild.code);
    let meaning =
        move |inputs: &[i64]| i64::from(severe.holds(inputs)) + i64::from(mild.holds(inputs));
    let title = format!("grade {}", reading.param.name);
    Rule::new(
        wording,
        &title,
        Type::Int,
        "result <= 2".to_owned(),
        body,
        meaning,
    )
}

/// A threshold for each of two settings.
fn limit_by_setting(draft: &mut Draft) -> Rule {
    let (selector, action) = (draft.pick(draft.vertical.selectors), draft.action());
    let [one, other] = draft.numbers(&(0..=4));
    draft.param(selector, Type::Int, &[one, other, other + 1]);
    let (reading, how) = (draft.reading(), draft.direction());
    let mut limits: [i64; 2] = draft.numbers(&reading.sensor.range);
    limits.rotate_left(usize::from(draft.rng.bool()));
    let first = draft.compare(&reading, &reading.subject(), how, limits[0]);
    let second = draft.compare(&reading, "it", how, limits[1]);

    let wording = format!(
        "in [{selector} {one}](,|) {}(;|, and) in [{selector} {other}](,|) (do so |)(when|if) {}(|; never in any other [{selector}]|, and otherwise never)",
        on_condition(&action.words, &first.words),
        second.words,
    );
    let case = |key: i64, code: &str| (format!("{key} {}", reading.param.name), code.to_owned());
    let cases = vec![case(one, &first.code), case(other, &second.code)];
    let ensures = format!("not result || {selector} <= {other}");
    let meaning = move |inputs: &[i64]| {
        inputs[0] == one && first.holds(inputs) || inputs[0] == other && second.holds(inputs)
    };
    Rule {
        cases,
        ..Rule::new(
            wording,
            &action.title,
            Type::Bool,
            ensures,
            "false".to_owned(),
            meaning,
        )
    }
}
