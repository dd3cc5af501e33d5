//! A recursive-descent parser that reads layout from the tokens' columns.
//!
//! A rule that cannot go on reports its error and returns [`Failed`]. The statement or declaration
//! around it catches that, skips to its own end, and leaves an `Error` node.

mod annotation;
mod atom;
mod block;
mod cursor;
mod decl;
mod doc;
mod expr;
mod function;
mod group;
mod layout;
mod literal;
mod pattern;
mod recovery;
mod types;

use std::ops::Range;

use crate::ast::{Doctest, Module};
use crate::errors::Errors;
use crate::lexer::{self, Lexed};
use crate::token::{Comment, Token};
use crate::{Code, Diagnostic, FileId, MAX_SOURCE_BYTES, Parsed, Span};

use layout::Layout;

/// A rule gave up. Its error has been reported.
#[derive(Debug)]
struct Failed;

type Parse<T> = Result<T, Failed>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    File,
    Snippet,
}

pub(crate) fn parse(file: FileId, text: &str, goal: Goal) -> Parsed {
    if text.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::error(
            Code::TooComplex,
            Span::new(file, 0, 0),
            format!(
                "The source is {} bytes long; the limit is {MAX_SOURCE_BYTES}",
                text.len()
            ),
            "Split the program into files joined by `import`, and read large data at run time.",
        );
        return Parsed {
            module: Module {
                file,
                decls: Vec::new(),
            },
            diagnostics: vec![error],
        };
    }
    let mut parser = Parser::new(file, text, 0..text.len());
    let decls = parser.top_level(goal);
    Parsed {
        module: Module { file, decls },
        diagnostics: parser.errors.finish(),
    }
}

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    tokens: Vec<Token>,
    comments: Vec<Comment>,
    errors: Errors,
    /// The index of the next token.
    at: usize,
    /// The index of the first token of the latest statement, arm or declaration.
    item_start: usize,
    /// The index of the first comment that no declaration has claimed.
    next_comment: usize,
    /// Doctests of methods, on their way to the enclosing scope.
    method_doctests: Vec<Doctest>,
    layout: Layout,
    /// How many ancestors the node being parsed has.
    depth: usize,
    /// The depth of the deepest node in the expression being built.
    deepest: usize,
    /// How many brackets and blocks are open.
    nesting: usize,
    /// How many brackets are open.
    in_brackets: usize,
    /// A `when` may end the current expression.
    in_prop: bool,
    /// Rules that may still be entered. Running out means that the parser is stuck.
    steps: usize,
    /// A conditional that took a `:` from a line less indented than its own.
    doubtful_conditional: Option<Span>,
    /// The index of the `:` before an annotation's type, which ends the expression left of it.
    type_colon: Option<usize>,
    /// The index of the latest `:` that was read as cons.
    last_cons: Option<usize>,
}

impl<'a> Parser<'a> {
    fn new(file: FileId, text: &'a str, range: Range<usize>) -> Parser<'a> {
        const STEPS_PER_TOKEN: usize = 32;
        let Lexed {
            tokens,
            comments,
            errors,
        } = lexer::lex(file, text, range);
        Parser {
            file,
            text,
            steps: tokens.len() * STEPS_PER_TOKEN,
            tokens,
            comments,
            errors,
            at: 0,
            item_start: 0,
            next_comment: 0,
            method_doctests: Vec::new(),
            layout: Layout::BRACKETS,
            depth: 0,
            deepest: 0,
            nesting: 0,
            in_brackets: 0,
            in_prop: false,
            doubtful_conditional: None,
            type_colon: None,
            last_cons: None,
        }
    }
}
