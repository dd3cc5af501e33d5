//! The readers of Python and JavaScript.

mod bounds;
mod cpython;
mod javascript;
mod python;
mod render;

use sno_translate::ast::{Language, Span};
use sno_translate::read::read;

/// The tree as s-expressions, in which a refusal is the text that it points at and its construct.
fn tree(language: Language, text: &str) -> String {
    match read(language, text) {
        Ok(block) => render::Render::Content(text).block(&block),
        Err(span) => {
            assert!(text.get(span.range()).is_some(), "{span:?} of {text:?}");
            "invalid".into()
        }
    }
}

#[track_caller]
fn assert_trees(language: Language, cases: &[(&str, &str)]) {
    let mut wrong = String::new();
    for (text, expected) in cases {
        let found = tree(language, text);
        if found != *expected {
            wrong += &format!("{text}\n  expected {expected}\n  found    {found}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

/// The text of each statement at the top level.
fn statement_texts(language: Language, text: &str) -> Vec<&str> {
    let block = read(language, text).unwrap();
    let text_of = |span: Span| &text[span.range()];
    block.iter().map(|stmt| text_of(stmt.span)).collect()
}
