//! Translates Python and JavaScript into Synoema, with their own meanings or not at all.
//!
//! ```text
//! read -> prepare (scopes, closures, effects) -> emit (types and code, with `library`) -> print
//! ```
//!
//! It does no I/O, runs nothing, and knows nothing of fixes or of the checker's errors.

pub mod ast;
mod code;
mod emit;
mod helpers;
mod library;
pub mod outside;
mod prepare;
mod print;
pub mod read;
pub mod refusal;
mod script;
mod types;
mod visit;

use std::ops::Range;

use ast::{Language, Stmt, StmtKind};
use outside::Setting;
use refusal::Refusal;

/// Choices that the text of a program cannot settle, and that a trial run of it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub integers: Integers,
    /// Allows for what is rare, at the cost of longer code: a computed negative power, and
    /// JavaScript's `undefined` outside a list and its division by zero.
    pub is_lenient: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integers {
    /// Ints, whose overflow stops the run. So does a product that a Float would round, in Python.
    #[default]
    Plain,
    /// The same, but all that a Float stands for overflow beyond 2 ** 53, where it would round.
    /// In JavaScript that is all of them.
    Guarded,
    /// Sums, products and powers are BigInts for Python, and Floats for JavaScript.
    Wide,
}

#[derive(Debug)]
pub struct Translation {
    /// One for each top-level statement, in their order.
    pub pieces: Vec<Piece>,
    /// The definitions that the pieces call and the library lacks.
    pub helpers: Vec<String>,
    /// For each of the setting's uses, the name that it must now mention.
    pub names: Vec<String>,
}

/// What stands in place of a statement. It is empty if that is gone, or has moved into `main`.
#[derive(Debug)]
pub struct Piece {
    pub range: Range<usize>,
    pub text: String,
}

impl Translation {
    /// As a file of its own.
    pub fn text(&self) -> String {
        let mut whole = String::new();
        let texts = self
            .pieces
            .iter()
            .map(|piece| &piece.text)
            .chain(&self.helpers);
        for text in texts.filter(|text| !text.is_empty()) {
            whole += text;
            whole += if text.starts_with("--") { "\n" } else { "\n\n" };
        }
        whole.trim_end().to_owned() + "\n"
    }
}

/// Translates a whole program.
pub fn translate(
    language: Language,
    statements: Vec<Stmt>,
    options: Options,
) -> Result<Translation, Refusal> {
    translate_in(&Setting::default(), language, statements, options)
}

pub fn translate_in(
    setting: &Setting,
    language: Language,
    mut statements: Vec<Stmt>,
    options: Options,
) -> Result<Translation, Refusal> {
    let comment = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Comment(text) => Some(text.clone()),
        _ => None,
    };
    let places: Vec<_> = statements
        .iter()
        .map(|stmt| (stmt.span, comment(stmt)))
        .collect();
    // A comment moves into `main` with the statement under it, and otherwise stays.
    let mut moves = false;
    statements.reverse();
    statements.retain(|stmt| {
        moves = match &stmt.kind {
            StmtKind::Comment(_) => return moves,
            StmtKind::Function(_)
            | StmtKind::Import { .. }
            | StmtKind::Assign { .. }
            | StmtKind::Declare { .. } => false,
            _ => true,
        };
        true
    });
    statements.reverse();
    if setting.defined.contains("main") {
        statements.retain(|stmt| !script::is_main_call(stmt));
    } else {
        if setting.is_snippet {
            script::show_last(&mut statements);
        }
        script::call_main(&mut statements);
    }
    let program = prepare::prepare(language, statements, setting)?;
    let emitted = emit::emit(&program, setting, options)?;
    Ok(print::print(&program, setting, &emitted, &places))
}
