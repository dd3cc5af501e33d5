//! The kinds of rule. A Bool rule is true when the first action that its prompt names applies.

mod amounts;
mod decisions;
mod memory;

use crate::Difficulty;
use crate::draft::{Draft, Rule};

type Shape = fn(&mut Draft, Difficulty) -> Rule;

/// Thresholds are drawn twice as often, since most requests are for one.
pub const KINDS: [(&str, Shape); 8] = [
    ("threshold", decisions::threshold),
    ("threshold", decisions::threshold),
    ("hysteresis", memory::hysteresis),
    ("counter", memory::counter),
    ("timer", memory::timer),
    ("interlock", decisions::interlock),
    ("safety", amounts::safety),
    ("pattern-match", amounts::pattern_match),
];

const WHEN: &str = "(when|when|if|if|whenever|as soon as|once|while)";
const OTHERWISE: &str = "(otherwise|in any other case|for anything else|by default)";
const NEVER: &str = "(, but never (when|while|if)|, but not (when|while|if)|, unless| unless|, except (when|while))";

/// Something to do, and how to take it back.
struct Action {
    title: String,
    words: String,
}

impl Draft {
    fn action(&mut self) -> Action {
        let title = match self.rng.u8(..4) {
            0 => self.pick(self.vertical.actions).to_owned(),
            1 => {
                let verb = self.pick(&["raise", "trigger", "send", "give", "set off"]);
                format!("{verb} the {}", self.pick(self.vertical.alerts))
            }
            _ => return self.switch().0,
        };
        Action {
            words: format!("[{title}]"),
            title,
        }
    }

    /// An action that can be undone, and the words for undoing it.
    fn switch(&mut self) -> (Action, String) {
        let (thing, (verb, undo)) = if self.rng.u8(..4) == 0 {
            let verbs = [
                ("open", "close it"),
                ("close", "open it"),
                ("shut", "reopen it"),
            ];
            (self.pick(self.vertical.openings), self.pick(&verbs))
        } else {
            let verbs = [
                ("turn on", "turn it off"),
                ("switch on", "switch it off"),
                ("start", "stop it"),
                ("run", "stop it"),
                ("enable", "disable it"),
                ("activate", "deactivate it"),
                ("stop", "restart it"),
                ("turn off", "turn it on"),
            ];
            (self.pick(self.vertical.devices), self.pick(&verbs))
        };
        let words = match verb.split_once(' ') {
            Some((verb, particle)) if self.rng.bool() => format!("[{verb} the {thing} {particle}]"),
            _ => format!("[{verb} (the |the |the |){thing}]"),
        };
        let title = format!("{verb} {thing}");
        (Action { title, words }, format!("[{undo}]"))
    }
}

/// The ways to ask for an action on a condition.
fn on_condition(action: &str, condition: &str) -> String {
    let opener = "(|||||please |I want to |we need to |write a rule to |the device should )";
    format!(
        "({opener}{action} {WHEN} {condition}|{opener}{action} {WHEN} {condition}|{WHEN} {condition}(,|,|, then| then) {action})"
    )
}
