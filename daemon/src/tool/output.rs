//! How much of what a program printed a reply holds.

use sno_syntax::Code;
use sno_toolchain::{shorten, shorten_to_end};

use super::Call;

/// What a failure keeps however low the setting is, unless a success would get less.
const LEAST_BYTES: usize = 512;

/// The output is the point of a run that succeeds, and only a clue to one that fails.
#[derive(Clone, Copy)]
pub(crate) struct OutputRoom {
    pub bytes: usize,
    has_failed: bool,
}

impl OutputRoom {
    pub fn new(call: &Call, failure: Option<Code>) -> OutputRoom {
        let all = call.settings().limits.returned_output_bytes();
        let share = match failure {
            None => all,
            // The program chose to fail, and may have printed why.
            Some(Code::MainFailed) => all / 8,
            Some(Code::OutputLimit) => all / 64,
            Some(_) => all / 16,
        };
        OutputRoom {
            bytes: share.max(LEAST_BYTES).min(all),
            has_failed: failure.is_some(),
        }
    }

    pub fn fit(self, text: &str) -> String {
        self.fit_in(text, self.bytes)
    }

    /// For a text that has only `bytes` of the room.
    pub fn fit_in(self, text: &str, bytes: usize) -> String {
        if self.has_failed {
            shorten_to_end(text, bytes).into()
        } else {
            shorten(text, bytes).into()
        }
    }
}
