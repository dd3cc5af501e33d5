//! Finds TypeScript's plainer annotations, without which a program is the JavaScript that it runs as.

use std::ops::Range;

use sno_syntax::token::Kind;

use super::items::Item;

/// Where each `: type` of a variable, a parameter or a result stands.
pub(super) fn annotations(item: &Item) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut note = |colon: usize| {
        if item.word(colon) == ":" && item.kind(colon + 1).starts_atom() {
            let last = end_of_type(item, colon + 1) - 1;
            found.push(item.place(colon).start..item.place(last).end);
        }
    };
    for at in item.positions() {
        sno_budget::checkpoint();
        if matches!(item.word(at), "const" | "let" | "var") {
            note(at + 2);
        }
        if item.word(at) != "(" || !opens_parameters(item, at) {
            continue;
        }
        let end = item.step_over(at);
        let mut inner = at + 1;
        while inner < end {
            if item.kind(inner).is_name() && matches!(item.word(inner - 1), "(" | "," | "...") {
                note(inner + 1);
            }
            inner = item.step_over(inner);
        }
        note(end);
    }
    found
}

fn opens_parameters(item: &Item, open: usize) -> bool {
    let mut after = item.step_over(open);
    if item.word(after) == ":" {
        after = end_of_type(item, after + 1);
    }
    let mut before = open.saturating_sub(2)..open;
    item.word(after) == "=>" || before.any(|at| item.word(at) == "function")
}

/// The position after a type such as `number[]` or `Map<string, number> | null`.
fn end_of_type(item: &Item, start: usize) -> usize {
    const MAX_TOKENS: usize = 60;
    let (mut end, mut depth) = (item.step_over(start), 0_usize);
    for _ in 0..MAX_TOKENS {
        match item.word(end) {
            "<" => depth += 1,
            ">" | ">>" if depth > 0 => depth = depth.saturating_sub(item.word(end).len()),
            "," if depth > 0 => {}
            "[" | "|" => {}
            _ if item.kind(end) != Kind::End && (depth > 0 || item.word(end - 1) == "|") => {}
            _ => break,
        }
        end = item.step_over(end);
    }
    end.min(item.positions().end)
}
