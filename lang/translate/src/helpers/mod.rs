//! Small definitions in Synoema, which a translation brings along where it calls them.
//!
//! In their files a blank line ends each one, and its first word is its name. A data type stands
//! with its impls, and is also found by its constructors.

mod variants;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sno_syntax::token::Kind;

const FILES: &[&str] = &[
    include_str!("core.sno"),
    include_str!("python.sno"),
    include_str!("text.sno"),
    include_str!("patterns.sno"),
    include_str!("mixed.sno"),
    include_str!("javascript.sno"),
];

struct Helpers {
    texts: Vec<&'static str>,
    positions: FxHashMap<&'static str, usize>,
}

static HELPERS: LazyLock<Helpers> = LazyLock::new(|| {
    let paragraphs = FILES.iter().flat_map(|file| file.split("\n\n"));
    let texts: Vec<&str> = paragraphs
        .map(str::trim)
        .filter(|text| !text.starts_with("--"))
        .collect();
    let mut positions = FxHashMap::default();
    for (position, text) in texts.iter().enumerate() {
        let declaration = text.split("\nimpl ").next().unwrap_or_default();
        let variants = declaration
            .split(['=', '|'])
            .filter(|_| text.starts_with(char::is_uppercase));
        for part in variants.chain([*text]) {
            positions.extend(part.split_whitespace().next().map(|name| (name, position)));
        }
    }
    Helpers { texts, positions }
});

pub(crate) fn is_helper(name: &str) -> bool {
    HELPERS.positions.contains_key(name)
}

/// Whether a text holds the helper of this name, word for word.
pub(crate) fn is_in(text: &str, name: &str) -> bool {
    let helper = HELPERS.positions.get(name).map(|at| HELPERS.texts[*at]);
    helper.is_some_and(|helper| text.contains(&format!("\n{helper}\n\n")))
}

/// The names in a text, with their offsets. Fields are not among them.
pub(crate) fn names(text: &str) -> Vec<(usize, &str)> {
    let tokens = sno_syntax::lex(text).tokens;
    let is_name = |&index: &usize| {
        tokens[index].kind.is_name() && (index == 0 || tokens[index - 1].kind != Kind::Dot)
    };
    let found = (0..tokens.len()).filter(is_name).map(|index| tokens[index]);
    found
        .map(|token| {
            (
                token.start as usize,
                &text[token.start as usize..token.end as usize],
            )
        })
        .collect()
}

/// The helpers among some names and all that those call, by their positions.
fn needed(used: &BTreeSet<&str>, made: &variants::Variants) -> BTreeMap<usize, String> {
    let position = |name: &str| HELPERS.positions.get(name).copied();
    let mut waiting: Vec<usize> = used.iter().filter_map(|name| position(name)).collect();
    let mut needed = BTreeMap::new();
    while let Some(next) = waiting.pop() {
        needed.entry(next).or_insert_with(|| {
            let text = variants::pruned(HELPERS.texts[next], made);
            waiting.extend(names(&text).iter().filter_map(|name| position(name.1)));
            text
        });
    }
    needed
}

/// Their text, with each name as `spell` gives it.
pub(crate) fn definitions(used: &BTreeSet<&str>, spell: &dyn Fn(&str) -> String) -> Vec<String> {
    let respelled = |original: String| {
        let mut text = original.clone();
        for (start, name) in names(&original).into_iter().rev() {
            // The name of a method where it is defined hides nothing.
            let before = &original[..start];
            if before.contains("\nimpl ") && before.ends_with("\n  ") {
                continue;
            }
            text.replace_range(start..start + name.len(), &spell(name));
        }
        text
    };
    let texts = needed(used, &variants::made(used)).into_values();
    texts.map(respelled).collect()
}
