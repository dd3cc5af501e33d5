//! Decoding, positions, and the two views of a report.

use sno_syntax::{Code, Encoding, FileId, Origin, Report, SourceFile};

use crate::{file, reports};

#[test]
fn every_encoding_gives_the_same_text_and_position() {
    let text = "a = 1\r\nb = \"é😀\" )\r\n";
    for encoding in [
        Encoding::Utf8,
        Encoding::Utf8Bom,
        Encoding::Utf16Le,
        Encoding::Utf16Be,
    ] {
        let source = SourceFile::decode(FileId(0), Origin::User, &encoding.encode(text));
        assert_eq!((source.text(), source.encoding()), (text, encoding));
        let span = reports(&source)[0].span.expect("a span");
        assert_eq!((span.line, span.col, span.end_col), (2, 10, 11));
        assert!(text[source.offset(2, 10) as usize..].starts_with(')'));
    }
}

#[test]
fn invalid_bytes_are_named() {
    let source = SourceFile::decode(FileId(0), Origin::User, b"a = 1\nb = \"caf\xE9\"");
    let [report] = &reports(&source)[..] else {
        panic!("one error")
    };
    assert_eq!(report.message, "Invalid UTF-8: byte 0xE9");
    assert_eq!(report.span.map(|span| (span.line, span.col)), Some((2, 9)));
}

#[test]
fn reports_survive_json() {
    let source = SourceFile::new(FileId(0), Origin::Import("lib/a.sno".into()), "a = 1 /= 2");
    let report = reports(&source).remove(0);
    let json = serde_json::to_string_pretty(&report).expect("it serialises");
    assert_eq!(
        serde_json::from_str::<Report>(&json).expect("it reads back"),
        report
    );
    insta::assert_snapshot!(json);
}

#[test]
fn codes_have_one_name() {
    for &code in Code::ALL {
        assert_eq!(
            serde_json::to_value(code).expect("it serialises"),
            code.as_str()
        );
        assert_eq!(code.as_str().parse(), Ok(code));
    }
}

#[test]
fn a_huge_line_is_shown_in_part() {
    let source = file(&format!(
        "a = {}) {}",
        "1 + 2 ".repeat(9_000),
        "x ".repeat(9_000)
    ));
    let shown = reports(&source)[0].render("big.sno", Some(&source), false);
    assert!(
        shown.len() < 600 && shown.contains("big.sno:1:54005"),
        "{shown}"
    );
}
