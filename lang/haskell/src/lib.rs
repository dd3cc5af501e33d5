//! Translates a Haskell program into Synoema, with Haskell's meaning or not at all.
//!
//! It reads the whole module strictly, infers its types, and writes each definition at the types
//! at which it is used. This crate does no I/O, and does not check what it writes.

mod arguments;
mod ast;
mod emit;
mod infer;
mod laziness;
mod library;
mod order;
mod parse;
mod print;
mod refusal;
mod simplify;
mod streams;
mod strings;
mod tables;
mod term;

pub use ast::Span;
use infer::Inference;
use infer::globals::Globals;
pub use refusal::{Cause, Refusal};

/// A text that parses as Haskell, and has a word that Synoema lacks.
pub struct Program {
    module: ast::Module,
    /// The first such word.
    pub evidence: Span,
}

/// The choices that only a check or a run of the translation can confirm.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// Text is a String unless it is taken apart, and else always a list of Chars.
    pub keeps_strings: bool,
    pub integers: Integers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integers {
    /// An Integer that the program does not ask for by name is an Int, and may overflow.
    Narrow,
    /// An Integer that can grow is a BigInt.
    Wide,
    /// Also, an Int wraps around where it would overflow.
    Wrapping,
}

pub fn read(text: &str) -> Result<Program, Refusal> {
    let module = parse::parse(text, library::FIRST_FREE_ID, false)?;
    match module.evidence {
        Some(evidence) => Ok(Program { module, evidence }),
        None => Err(Refusal::not_haskell(
            Span::default(),
            "Nothing shows that this is Haskell",
        )),
    }
}

impl Program {
    /// Where the top level defines a name.
    pub fn place_of(&self, name: &str) -> Option<Span> {
        let binding = self
            .module
            .bindings
            .iter()
            .find(|it| it.name() == Some(name))?;
        Some(binding.span)
    }

    /// `is_library` tells the names of Synoema's library.
    pub fn translate(
        &self,
        options: Options,
        is_library: &dyn Fn(&str) -> bool,
    ) -> Result<String, Refusal> {
        let (library, program) = (library::module()?, &self.module);
        let mut inference = Inference::of_program(Globals { library, program })?;
        let mut plan = emit::Plan {
            streams: streams::choose(&inference),
            strings: Default::default(),
            integers: options.integers,
        };
        if options.keeps_strings {
            plan.strings = strings::choose(&mut inference, &plan.streams)?;
        }
        emit::write(&mut inference, &plan, is_library)
    }
}
