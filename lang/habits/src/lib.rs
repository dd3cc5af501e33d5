//! Recognises the habits of other languages in a program that has errors, and rewrites each
//! declaration that shows one.
//!
//! Many habits parse: `if a then b else c` is a call of `if`. So this is a second, lenient reader,
//! which runs only after a check has failed and costs a correct program nothing. It does no I/O
//! and knows nothing of types.

mod bindings;
mod code;
mod file;
mod flow;
mod habit;
mod library;
mod reader;
mod report;
mod survey;
mod words;

use std::ops::Range;

use sno_syntax::{Diagnostic, FileId};

pub use code::{APPLICATION, ATOM, Code, Level, OPEN};
pub use library::{
    Clash, fill, foreign_definition, foreign_function, foreign_rivals, foreign_samples,
    foreign_type, is_foreign_function,
};

/// Longer texts keep the parser's own errors.
pub const MAX_TEXT_BYTES: usize = 128 << 10;

/// How many parameters the library's function or constructor of this name has.
pub type LibraryArity<'a> = &'a dyn Fn(&str) -> Option<usize>;

/// A text whose check has failed.
pub struct Failed<'a> {
    pub file: FileId,
    pub text: &'a str,
    /// It may end in an expression.
    pub is_snippet: bool,
    /// The errors that point into it.
    pub errors: &'a [Diagnostic],
    pub library: LibraryArity<'a>,
}

/// One declaration, or one run of statements, that shows a habit.
#[derive(Debug)]
pub struct Rewrite {
    pub range: Range<usize>,
    /// What to check in its place: the translation, or else a stand-in that defines its names.
    pub text: String,
    /// It names the habits, and its fixes turn the old text into the translation if there is one.
    pub error: Diagnostic,
}

/// Whether code is a String by its looks. Haskell's may also be a list of Chars.
pub fn is_plainly_text(code: &Code) -> bool {
    let start = code.text.trim_start_matches('(');
    let is_list = ["replicate ", "map ", "filter ", "[", "take ", "reverse "]
        .iter()
        .any(|word| start.starts_with(word));
    !is_list || code.text.contains("++ \"")
}

/// The rewrites of a text, in order. None overlap.
pub fn rewrites(failed: &Failed) -> Vec<Rewrite> {
    if failed.text.len() > MAX_TEXT_BYTES {
        return Vec::new();
    }
    file::rewrites(failed)
}
