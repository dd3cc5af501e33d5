//! Turns Synoema text into a syntax tree.
//!
//! Broken source is ordinary input: parsing always gives a tree, together with its errors. This
//! crate does no I/O, and knows nothing of scopes, types or the library.

pub mod ast;
mod errors;
mod lexer;
pub mod markers;
mod parser;
pub mod token;

pub use lexer::{Lexed, RAW_QUOTES, is_name_char};
pub use sno_diagnostics::*;

/// The deepest tree that [`parse`] returns, by any chain: operators, conditionals, arguments or `<-`.
pub const MAX_DEPTH: usize = 25_000;

/// How deeply brackets and blocks may nest.
pub const MAX_NESTING: usize = 1_000;

/// The longest source text, in bytes.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

/// How many values a tuple may hold.
pub const MAX_TUPLE: usize = 8;

/// How many errors one check reports.
pub const MAX_ERRORS: usize = 20;

/// The stack of a thread that parses, walks or drops a tree. With it, plain recursion to
/// [`MAX_DEPTH`] is safe. Pages that are never touched cost nothing.
pub const STACK_BYTES: usize = 512 << 20;

/// A tree and what was wrong with its text.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub module: ast::Module,
    /// Errors in source order, at most [`MAX_ERRORS`]. Empty when the text is well formed.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses a source file.
pub fn parse(file: FileId, text: &str) -> Parsed {
    parser::parse(file, text, parser::Goal::File)
}

/// Parses a decoded file. If its bytes were not valid text, that is the only error.
pub fn parse_file(file: &SourceFile) -> Parsed {
    let mut parsed = parse(file.id, file.text());
    if let Some(error) = file.decoding_error() {
        parsed.diagnostics = vec![error];
    }
    parsed
}

/// Parses the text given to `eval`: an expression that may follow definitions. It becomes `main`.
pub fn parse_snippet(file: FileId, text: &str) -> Parsed {
    parser::parse(file, text, parser::Goal::Snippet)
}

/// The tokens and comments of a text that [`parse`] accepts.
pub fn lex(text: &str) -> Lexed {
    lexer::lex(FileId::default(), text, 0..text.len())
}
