//! Rules about time, most of which take their last result as `prev`.

use super::decisions::exactly;
use super::{NEVER, WHEN, on_condition};
use crate::Difficulty::{self, Easy, Hard, Medium};
use crate::condition::{Comparison, Condition, FALLING, RISING, Reading};
use crate::draft::{Draft, Rule, Type};
use crate::vocabulary::Sensor;

pub fn hysteresis(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    draft.param("prev", Type::Bool, &[0, 1]);
    let ((action, undo), reading) = (draft.switch(), draft.reading());
    let [low, high] = draft.numbers(&reading.sensor.range);
    let mut ends = [(draft.pick(&RISING), high), (draft.pick(&FALLING), low)];
    if draft.rng.bool() {
        ends.reverse();
    }
    let subject = reading.subject();
    let on = draft.compare(&reading, &subject, ends[0].0, ends[0].1);
    let off = draft.compare(&reading, &format!("(it|{subject})"), ends[1].0, ends[1].1);

    let (begin, ends) = (on_condition(&action.words, &on.words), &off.words);
    let wording = format!(
        "{begin}((, and| and|;|, then) {undo}(|| again| only) (when|once|if) {ends}|(, and keep it that way|, and stay so|,|) until {ends})"
    );
    let band = format!("? {} -> true : ? {} -> false : prev", on.code, off.code);
    let ensures = format!("result == prev || result == ({})", on.code);
    let latch = move |inputs: &[i64]| on.holds(inputs) || inputs[0] != 0 && !off.holds(inputs);
    if difficulty == Easy {
        return Rule::new(wording, &action.title, Type::Bool, ensures, band, latch);
    }
    let veto = if difficulty == Medium {
        draft.flag()
    } else {
        draft.comparison()
    };
    Rule::new(
        format!(
            "{wording}(, but never|; never|, and never) {} (when|while|if) {}",
            action.words, veto.words
        ),
        &action.title,
        Type::Bool,
        format!("not (result && {})", veto.code),
        format!("? {} -> false : {band}", veto.code),
        move |inputs| !veto.holds(inputs) && latch(inputs),
    )
}

pub fn counter(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    let scale = draft.pick(&[20, 100, 1000]);
    let [most] = draft.numbers(&(3..=scale));
    draft.param("prev", Type::Int, &[0, 1, most - 1, most]);
    let event = draft.simple();
    let things = draft.pick(&[
        "readings", "samples", "cycles", "times", "minutes", "hours", "checks",
    ]);
    let (happens, cap) = (
        &event.words,
        format!("(up to|to a maximum of|capped at|stopping at|at most|with a limit of) [{most}]"),
    );
    let count = "(count|count|tally|keep count of|add up|track)";
    let that = "(in which|where|when|that)";
    let total = format!(
        "({count} (the|the number of) [{things}] {that} {happens}, {cap}|{count} how many [{things}] {happens}, {cap}|(add one|increase the count|increment the counter) (each time|whenever|every time) {happens}, {cap})"
    );
    let (step, ensures) = (
        format!("? {} -> min {most} (prev + 1)", event.code),
        format!("result <= {most}"),
    );
    let (wording, body, reset) = match difficulty {
        Easy => (total, format!("{step} : prev"), None),
        Medium => {
            let run = format!(
                "({count} (the|the number of) (consecutive [{things}]|[{things}] in a row|successive [{things}]) {that} {happens}, {cap}|{total}(, and|;) (otherwise (reset|clear) it|start again from zero otherwise|reset to 0 when it does not))"
            );
            (run, format!("{step} : 0"), None)
        }
        Hard => {
            let reset = draft.simple();
            let wording = format!(
                "{total}(, and|;|, but) (reset it|clear the count|go back to zero|reset to 0|start over) (when|if|whenever) {}",
                reset.words
            );
            (
                wording,
                format!("? {} -> 0 : {step} : prev", reset.code),
                Some(reset),
            )
        }
    };
    let meaning = move |inputs: &[i64]| match event.holds(inputs) {
        _ if reset.as_ref().is_some_and(|reset| reset.holds(inputs)) => 0,
        true => most.min(inputs[0] + 1),
        false if difficulty == Medium => 0,
        false => inputs[0],
    };
    Rule::new(wording, "count", Type::Int, ensures, body, meaning)
        .requiring(format!("prev <= {most}"))
}

static DURATIONS: [Sensor; 2] = [
    Sensor {
        phrase: "seconds",
        unit: "",
        range: 2..=300,
        is_float: false,
    },
    Sensor {
        phrase: "minutes",
        unit: "",
        range: 2..=90,
        is_float: false,
    },
];

pub fn timer(draft: &mut Draft, difficulty: Difficulty) -> Rule {
    if difficulty == Easy {
        return delay(draft);
    }
    let Sensor {
        phrase: unit,
        range,
        ..
    } = draft.pick_from(&DURATIONS);
    let [time] = draft.numbers(range);
    draft.param("prev", Type::Int, &[0, 1, time]);
    let (device, trigger) = (draft.pick(draft.vertical.devices), draft.simple());
    let (starts, span) = (&trigger.words, format!("[{time} {unit}]"));
    let mut wording = format!(
        "((keep|leave|hold) [the {device}] (on|running) for {span} after {starts}(||, and give the time left|, counting down)|(run|power) [the {device}] for (another |){span} after {starts}|(restart|load|set) a (countdown|timer) of {span} for [the {device}] {WHEN} {starts}|{WHEN} {starts}, count down from {span} for [the {device}])"
    );
    let mut body = format!("? {} -> {time} : max 0 (prev - 1)", trigger.code);
    let cancel = (difficulty == Hard).then(|| draft.simple());
    if let Some(cancel) = &cancel {
        wording += &format!(
            "({NEVER}|(, and|;|, but) (cancel it|stop at once|clear the timer) (when|if)) {}",
            cancel.words
        );
        body = format!("? {} -> 0 : {body}", cancel.code);
    }
    let meaning = move |inputs: &[i64]| match trigger.holds(inputs) {
        _ if cancel.as_ref().is_some_and(|cancel| cancel.holds(inputs)) => 0,
        true => time,
        false => 0.max(inputs[0] - 1),
    };
    let title = format!("{device} timer");
    Rule::new(
        wording,
        &title,
        Type::Int,
        "result >= 0".to_owned(),
        body,
        meaning,
    )
    .requiring("prev >= 0".to_owned())
}

/// The caller times the condition, and passes how long it has held.
fn delay(draft: &mut Draft) -> Rule {
    let (action, condition) = (draft.action(), draft.simple());
    let (sensor, param) = draft.sensor(&DURATIONS);
    let [time] = draft.numbers(&sensor.range);
    let span = format!("[{time} {}]", sensor.phrase);
    let (how, lasts) = match draft.rng.bool() {
        true => (
            Comparison::Above,
            format!("for (more than|over|longer than) {span}"),
        ),
        false => (
            Comparison::AtLeast,
            format!("for (at least {span}|{span}|{span} or (more|longer))"),
        ),
    };
    let wording = on_condition(&action.words, &format!("{} {lasts}", condition.words));
    let lasted = draft.compare(&Reading { sensor, param }, "", how, time);
    exactly(wording, &action.title, Condition::all(&[condition, lasted]))
}
