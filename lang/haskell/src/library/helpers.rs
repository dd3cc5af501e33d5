//! The Synoema functions that a translation adds to a program that needs them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use sno_syntax::token::Kind;

/// Those of Synoema's library that can fail, and the helpers that may fail or never end.
const PARTIAL: &[&str] = &[
    "error",
    "head",
    "tail",
    "last",
    "index",
    "maximum",
    "minimum",
    "floor_div",
    "floor_mod",
    "to_int",
    "chr",
    "unwrap",
    "shift_left",
    "shift_right",
    "big_floor_div",
    "big_floor_mod",
    "big_pow",
    "big_from_float",
    "big_shift_left",
    "big_shift_right",
    "big_rem",
    "array_get",
    "chunks",
    "range",
    "int_power",
    "stream_step",
    "forced",
];

/// The paragraph of `helpers.sno` that defines a function or a type.
pub(crate) struct Helper {
    /// A type's are its own and its constructors'.
    pub names: Vec<&'static str>,
    pub text: &'static str,
    /// Each name that it mentions, with its offset.
    words: Vec<(usize, &'static str)>,
}

fn words(text: &str) -> Vec<(usize, &str)> {
    let tokens = sno_syntax::lex(text).tokens;
    let names = tokens
        .iter()
        .filter(|it| matches!(it.kind, Kind::Lower | Kind::Upper));
    names
        .map(|it| (it.start as usize, &text[it.start as usize..it.end as usize]))
        .collect()
}

static HELPERS: LazyLock<Vec<Helper>> = LazyLock::new(|| {
    let paragraphs = include_str!("helpers.sno").trim_end().split("\n\n").skip(1);
    let helper = |text: &'static str| {
        let words = sno_budget::exempt(|| words(text));
        let mut names = vec![words[0].1];
        if let Some(line) = text
            .lines()
            .find(|line| line.starts_with(char::is_uppercase))
        {
            let variants = line.split(['=', '|']).skip(1);
            names.extend(variants.filter_map(|variant| variant.split_whitespace().next()));
        }
        Helper { names, text, words }
    };
    paragraphs.map(helper).collect()
});

static CAN_FAIL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let mut found: FxHashSet<&str> = PARTIAL.iter().copied().collect();
    // A helper is written below those that it calls.
    for helper in HELPERS.iter() {
        if helper.words.iter().any(|(_, word)| found.contains(word)) {
            found.insert(helper.names[0]);
        }
    }
    found
});

pub(crate) fn can_fail(name: &str) -> bool {
    CAN_FAIL.contains(name)
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    HELPERS.iter().map(|helper| helper.names[0])
}

/// The helpers that a text needs. `own` are the names of its top level, and `is_library` tells
/// those that the library has too.
pub(crate) fn needed_by(
    text: &str,
    own: &FxHashSet<String>,
    is_library: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let mut wanted: FxHashSet<&str> = words(text).into_iter().map(|(_, word)| word).collect();
    wanted.retain(|word| !own.contains(*word));
    let mut needed = Vec::new();
    for helper in HELPERS.iter().rev() {
        if !helper.names.iter().any(|name| wanted.contains(name)) {
            continue;
        }
        wanted.extend(helper.words.iter().map(|(_, word)| word));
        let mut text = helper.text.to_owned();
        for &(at, word) in helper.words.iter().rev() {
            if own.contains(word) && is_library(word) {
                text.insert_str(at, "Prelude.");
            }
        }
        needed.push(text);
    }
    needed.reverse();
    needed
}
