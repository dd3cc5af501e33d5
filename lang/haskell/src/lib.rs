//! Translates a Haskell program into Synoema, with Haskell's meaning or not at all.
//!
//! It reads the whole module strictly, infers its types, and writes each definition at the types
//! at which it is used. This crate does no I/O, and does not check what it writes.

mod arguments;
mod ast;
mod doubt;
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

/// A text that parses as Haskell, and has a word or a sign that Synoema lacks.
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

/// `is_library` tells the names of Synoema's library.
pub fn read(text: &str, is_library: &dyn Fn(&str) -> bool) -> Result<Program, Refusal> {
    let module = parse::parse(text, library::FIRST_FREE_ID, false)?;
    let evidence = match (module.evidence, &module.signs) {
        (Some(evidence), _) => evidence,
        (None, Some(signs)) => {
            let inference = inferred(&module).map_err(|_| Refusal::unmarked())?;
            doubt::evidence(signs, &inference, is_library)?
        }
        (None, None) => return Err(Refusal::unmarked()),
    };
    Ok(Program { module, evidence })
}

fn inferred(program: &ast::Module) -> Result<Inference<'_>, Refusal> {
    let library = library::module()?;
    Inference::of_program(Globals { library, program })
}

impl Program {
    /// Where the translation makes a recursive call that Haskell plainly skips.
    pub fn unread_work(&self) -> Option<Span> {
        doubt::unread_work(&inferred(&self.module).ok()?)
    }

    /// Whether its Ints are likely to wrap around in a long run.
    pub fn may_wrap(&self) -> bool {
        inferred(&self.module).is_ok_and(|inference| doubt::multiplies_ints(&inference))
    }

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
        let mut inference = inferred(&self.module)?;
        doubt::check_characters(&inference)?;
        let mut plan = emit::Plan {
            streams: streams::choose(&inference),
            strings: Default::default(),
            integers: options.integers,
            may_make_nan: doubt::may_make_nan(&inference),
        };
        if options.keeps_strings {
            plan.strings = strings::choose(&mut inference, &plan.streams)?;
        }
        emit::write(&mut inference, &plan, is_library)
    }
}
