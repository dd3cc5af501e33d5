//! Resolves names and infers types, and gives the typed tree that the lowering reads.
//!
//! Broken source is ordinary input: a check always ends, within its budgets, with every
//! independent error. This crate does no I/O, since imports come through a [`Loader`], and it
//! knows nothing of how programs are compiled or run.
#![allow(dead_code)]

mod checked;
mod graph;
mod layer;
mod loader;
mod program;
mod testing;
pub mod typed;

pub use checked::{Capability, CapabilityUse, Checked, Sources, TypedName};
pub use loader::{Import, LoadError, Loader, NoImports, Source};
pub use program::Program;
pub use testing::{Test, TestKind};
pub use typed::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    #[default]
    Program,
    /// An expression that may follow definitions. It becomes `main`.
    Snippet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub mode: Mode,
    /// Whether doctests are checked too, and every test gets an entry.
    pub tests: bool,
}

impl From<Mode> for Options {
    fn from(mode: Mode) -> Options {
        Options { mode, tests: false }
    }
}

/// Parses and checks a file and all that it imports. The calling thread needs a stack of
/// [`sno_syntax::STACK_BYTES`], and so does the one that drops the result.
pub fn check(entry: Source, _options: impl Into<Options>, _loader: &mut dyn Loader) -> Checked {
    let file = sno_syntax::SourceFile::decode(Default::default(), Default::default(), &entry.bytes);
    let error = sno_syntax::Diagnostic::error(
        sno_syntax::Code::CompileError,
        None,
        "The checker is missing",
        "Pull main.",
    );
    Checked {
        sources: Sources {
            library: &[],
            own: vec![file],
            identities: vec![entry.identity],
        },
        diagnostics: vec![error],
        names: Vec::new(),
        unbound: Vec::new(),
        capabilities: Vec::new(),
        tests: Vec::new(),
        program: None,
    }
}

/// The library's public names with their types. The first call of this or of [`check`] checks
/// the library, which happens once in a process.
pub fn library_names() -> &'static [TypedName] {
    &[]
}
