//! Fitting a reply to a budget of cl100k_base tokens.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::source::clip;

/// The notice of a reply that is too long even at its least detail.
const LAST_RESORT: &str = "[cut: the rest does not fit]\n";
/// No line is longer, which bounds the tokenizer's work.
const LINE_BYTES: usize = 2000;

/// A reply whose text is within its budget. The data is what that text shows.
#[derive(Serialize, JsonSchema)]
pub struct Fitted<T> {
    #[serde(flatten)]
    pub data: T,
    /// Whether something was left out to keep the reply short
    pub cut: bool,
    #[serde(skip)]
    pub text: String,
}

/// A reply at one level of detail.
pub(crate) struct Draft<T> {
    pub data: T,
    pub lines: Vec<String>,
    /// What this level leaves out, and how to get it.
    pub left_out: Option<String>,
}

/// The most detailed of `draft(0)` to `draft(most)` that fits. More detail should be longer.
pub(crate) fn fit<T>(budget: usize, most: usize, draft: impl Fn(usize) -> Draft<T>) -> Fitted<T> {
    let mut meter = Meter::default();
    let attempt = |detail| Fitted::from(draft(detail));
    // The fullest goes first: with no notice, it can be shorter than the one below it.
    let mut too_much = most.min(budget);
    let fullest = attempt(too_much);
    if meter.fits(&fullest.text, budget) {
        return fullest;
    }
    let (mut enough, mut best) = (0, attempt(0));
    while enough + 1 < too_much {
        let detail = enough.midpoint(too_much);
        let reply = attempt(detail);
        if meter.fits(&reply.text, budget) {
            (enough, best) = (detail, reply);
        } else {
            too_much = detail;
        }
    }
    let mut kept = best.text.clone();
    while !meter.fits(&best.text, budget) {
        kept.truncate(kept.floor_char_boundary(kept.len() * 3 / 4));
        best.text = format!("{}\n{LAST_RESORT}", kept.trim_end());
        best.cut = true;
    }
    best
}

impl<T> From<Draft<T>> for Fitted<T> {
    fn from(draft: Draft<T>) -> Fitted<T> {
        let notice = draft.left_out.map(|what| format!("[cut: {what}]"));
        let lines = draft.lines.iter().chain(&notice);
        let lines = lines.filter(|line| !line.trim().is_empty());
        Fitted {
            text: lines.map(|line| clip(line, LINE_BYTES) + "\n").collect(),
            cut: notice.is_some(),
            data: draft.data,
        }
    }
}

/// Counts line by line, so that drafts share the work. The sum is exact, because cl100k_base joins
/// nothing across a line end unless the next line is blank, and no reply has a blank line.
#[derive(Default)]
struct Meter(FxHashMap<String, usize>);

impl Meter {
    fn fits(&mut self, text: &str, budget: usize) -> bool {
        // A token is at least a byte, so a short reply does not even load the vocabulary.
        if text.len() <= budget {
            return true;
        }
        let mut used = 0;
        text.split_inclusive('\n').all(|line| {
            used += self.count(line);
            used <= budget
        })
    }

    fn count(&mut self, line: &str) -> usize {
        if let Some(&known) = self.0.get(line) {
            return known;
        }
        let tokens = tiktoken_rs::cl100k_base_singleton().count_ordinary(line);
        self.0.insert(line.to_owned(), tokens);
        tokens
    }
}

/// As in `1 line` and `2 lines`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
