//! The loop itself, driven by a check that asks for given replacements.

use sno_repair::repair;
use sno_syntax::{Code, Diagnostic, FileId, Origin, Report, SourceFile, Span};

/// A check with one error for each `(found, replacement)` that the text holds.
fn replacing(origin: Origin, rules: &[(&str, &str)]) -> impl FnMut(&str) -> Vec<Report> {
    move |text| {
        let source = SourceFile::new(FileId(0), origin.clone(), text);
        let report = |(found, replacement): &(&str, &str)| {
            let start = source.text().find(found)? as u32;
            let span = Span::new(FileId(0), start, start + found.len() as u32);
            let error = Diagnostic::error(Code::TypeError, span, *found, "hint");
            Some(Report::new(&error.with_fix(span, *replacement), &source))
        };
        rules.iter().filter_map(report).collect()
    }
}

#[test]
fn independent_fixes_share_a_round_and_overlapping_ones_wait() {
    let mended = repair(
        "é ab cd",
        9,
        replacing(Origin::User, &[("ab", "xb"), ("b", "y"), ("cd", "z")]),
    );
    assert_eq!(
        (mended.text.as_str(), mended.rounds, mended.checks()),
        ("é xy z", 2, true)
    );
    let edits: Vec<_> = mended
        .edits
        .iter()
        .map(|edit| (edit.round, &*edit.before, &*edit.after))
        .collect();
    assert_eq!(edits, [(1, "ab", "xb"), (1, "cd", "z"), (2, "b", "y")]);
}

#[test]
fn the_loop_ends() {
    let circling = repair("a", 9, replacing(Origin::User, &[("a", "b"), ("b", "a")]));
    assert_eq!((circling.rounds, circling.checks()), (1, false));
    assert_eq!(
        repair("a", 3, replacing(Origin::User, &[("a", "aa")])).text,
        "aaaa"
    );
}

#[test]
fn an_error_in_an_import_edits_nothing() {
    assert_eq!(
        repair(
            "a",
            9,
            replacing(Origin::Import("b.sno".into()), &[("a", "b")])
        )
        .text,
        "a"
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let mended = repair(
        "\u{FEFF}a\r\nb\r\n",
        9,
        replacing(Origin::User, &[("a", "x\ny")]),
    );
    assert_eq!(mended.text, "\u{FEFF}x\r\ny\r\nb\r\n");
}
