//! Reads Python and JavaScript into the shared tree.

mod comments;
mod context;
mod forms;
mod javascript;
mod python;
mod tree;
mod unsupported;

use crate::ast::{Language, Span, Stmt};

/// What was read, or the place at which the text is not in the language.
type Read<T> = Result<T, Span>;

/// The statements of a text, or the first place at which it is not in this language.
///
/// Statements that one statement is desugared into share its span. What has no translation spans
/// the whole construct, and its refusal just the keyword.
pub fn read(language: Language, text: &str) -> Result<Vec<Stmt>, Span> {
    if u32::try_from(text.len()).is_err() {
        return Err(Span::default());
    }
    match language {
        Language::Python => python::read(text),
        Language::JavaScript => javascript::read(text),
    }
}
