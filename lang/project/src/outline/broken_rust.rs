//! The outline of a Rust file that does not parse, as happens in the middle of an edit.
//!
//! It goes by the words that start a line, and by indentation.

use super::{Item, Kind, Outline, SIGNATURE_BYTES};
use crate::source::{IndexedFile, one_line};

/// Deeper declarations are left out.
const MAX_NESTING: usize = 16;

pub(super) fn outline(source: &IndexedFile) -> Outline {
    let mut outline = Outline::default();
    // The declarations whose end has not been seen, each with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut is_test = false;
    for line in 1..=source.line_count() {
        let written = source.line(line);
        let code = written.trim();
        if code.is_empty() {
            continue;
        }
        let indent = written.len() - written.trim_start().len();
        let goes_on = code.starts_with(['}', ')', ']', '{']) || code.starts_with("where");
        open.retain(|&(_, own)| own < indent || (own == indent && goes_on));
        for &(place, _) in &open {
            outline.items[place].end_line = line;
        }
        is_test |= code.starts_with("#[") && code.ends_with("test]");
        if open.len() >= MAX_NESTING {
            continue;
        }
        let Some((kind, name)) = declaration(code) else {
            continue;
        };
        let head = code.split(" {").next().unwrap_or(code);
        let place = outline.add(Item {
            kind: if std::mem::take(&mut is_test) {
                Kind::Test
            } else {
                kind
            },
            name: name.to_owned(),
            signature: one_line(head.trim_end_matches(';'), SIGNATURE_BYTES),
            line,
            end_line: line,
            is_public: code.starts_with("pub "),
            parent: open.last().map(|&(place, _)| place),
            ..Item::default()
        });
        open.push((place, indent));
    }
    outline
}

fn declaration(code: &str) -> Option<(Kind, &str)> {
    const QUALIFIERS: &[&str] = &[
        "pub", "crate", "super", "async", "unsafe", "extern", "C", "mut",
    ];
    if !code.starts_with(char::is_lowercase) {
        return None;
    }
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let mut words = words.filter(|word| !word.is_empty() && !QUALIFIERS.contains(word));
    Some(match (words.next()?, words.next()?) {
        ("const", "fn") => (Kind::Function, words.next()?),
        ("fn", name) => (Kind::Function, name),
        ("struct" | "enum" | "type", name) => (Kind::Type, name),
        ("trait", name) => (Kind::Trait, name),
        ("const" | "static", name) => (Kind::Constant, name),
        ("macro_rules", name) => (Kind::Macro, name),
        ("mod", name) => (Kind::Module, name),
        ("impl", first) => {
            let last = code.trim_end_matches([' ', '{']).rsplit(' ').next();
            (
                Kind::Impl,
                last.and_then(|it| it.split('<').next()).unwrap_or(first),
            )
        }
        _ => return None,
    })
}
