//! Recognises the habits of other languages in a program that has errors, and rewrites each
//! declaration that shows one.
//!
//! Many habits parse: `if a then b else c` is a call of `if`. So this is a second, lenient reader,
//! which runs only after a check has failed and costs a correct program nothing. It does no I/O
//! and knows nothing of types. Whole Python and JavaScript declarations are for `sno-translate`.

mod bindings;
mod code;
mod dialect;
mod file;
mod flow;
mod habit;
mod inspect;
mod library;
mod reader;
mod report;
mod survey;
mod words;

use std::ops::Range;

use sno_syntax::{Diagnostic, FileId};

pub use code::{APPLICATION, ATOM, BLOCK, Code, Level, NEGATION, OPEN};
pub use dialect::Dialect;
pub use library::{
    Clash, fill, foreign_definition, foreign_function, foreign_rivals, foreign_samples,
    foreign_type, functions_prefix, has_helper, helpers_for, is_foreign_function, is_helper,
    undefined_function,
};
pub use report::edits;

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
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub range: Range<usize>,
    /// `None` if the habits have no exact translation.
    pub translation: Option<String>,
    /// Defines the declaration's name at any type, so that its uses give no further errors.
    pub stand_in: String,
    /// It names the habits, and has no fixes until the translation is [offered](Rewrite::offer).
    pub error: Diagnostic,
    pub dialect: Dialect,
}

/// What the reader makes of a text.
#[derive(Debug, Default)]
pub struct Reading {
    /// In order. None overlap.
    pub rewrites: Vec<Rewrite>,
    pub dialect: Dialect,
}

/// Functions that give a list, where Haskell's may give a String.
const LIST_WORDS: &[&str] = &["replicate", "map", "filter", "take", "reverse"];

/// Whether code is a String by its looks. Haskell's may also be a list of Chars.
pub fn is_plainly_text(code: &Code) -> bool {
    let start = code.text.trim_start_matches('(');
    let is_list = start.starts_with('[')
        || start
            .split_once(' ')
            .is_some_and(|(word, _)| LIST_WORDS.contains(&word));
    !is_list || code.text.contains("++ \"")
}

pub fn read(failed: &Failed) -> Reading {
    if failed.text.len() > MAX_TEXT_BYTES {
        return Reading::default();
    }
    file::read(failed)
}
