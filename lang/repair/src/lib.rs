//! Applies the fixes that errors carry, again and again, until a program checks. The
//! [`catalogue`] explains each error code.
//!
//! The caller supplies the check, so this crate does no I/O and knows nothing of types. It sees
//! only what any client sees: the text and its [`Report`]s.

pub mod catalogue;
mod round;

use serde::Serialize;
use sno_syntax::{Code, Report};

/// Enough rounds for any program whose mistakes all have fixes.
pub const DEFAULT_ROUNDS: usize = 20;

/// One error that was mended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Edit {
    /// Counted from 1.
    pub round: usize,
    /// The error's line, in the text as it was in that round.
    pub line: u32,
    pub code: Code,
    pub message: String,
    /// The text from the first change to the last, as it was and as it became.
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug)]
pub struct Repair {
    pub text: String,
    pub edits: Vec<Edit>,
    /// How many times fixes were applied.
    pub rounds: usize,
    /// The errors and warnings of `text`.
    pub remaining: Vec<Report>,
}

impl Repair {
    pub fn checks(&self) -> bool {
        !self.remaining.iter().any(Report::is_error)
    }
}

/// Mends `text` for at most `max_rounds` rounds. The last call of `check` is on the final text.
/// Only the caller's own text is edited, never an import, and only for errors, never for warnings.
pub fn repair(text: &str, max_rounds: usize, mut check: impl FnMut(&str) -> Vec<Report>) -> Repair {
    let mut repair = Repair {
        text: text.to_owned(),
        edits: Vec::new(),
        rounds: 0,
        remaining: check(text),
    };
    let mut earlier = Vec::new();
    while repair.rounds < max_rounds {
        let (text, edits) = round::apply(&repair.text, &repair.remaining, repair.rounds + 1);
        // Two fixes that undo each other would go on for ever.
        if text == repair.text || earlier.contains(&text) {
            break;
        }
        repair.remaining = check(&text);
        earlier.push(std::mem::replace(&mut repair.text, text));
        repair.edits.extend(edits);
        repair.rounds += 1;
    }
    repair
}
