//! Resolves names and infers types, and gives the typed tree that the lowering reads.
//!
//! Broken source is ordinary input: a check always ends, within its budgets, with every
//! independent error. This crate does no I/O, since imports come through a [`Loader`], and it
//! knows nothing of other languages, of the search for fixes, or of how programs are compiled or run.

mod aliases;
mod ambiguity;
mod analysis;
mod big_json;
mod capability;
mod checked;
mod checker;
mod coverage;
mod declare;
mod digest;
mod env;
mod errors;
mod extent;
mod field_order;
mod flow;
mod graph;
mod guesses;
mod infer;
mod layer;
mod library;
mod linear;
mod loader;
mod modules;
mod occurrence;
mod order;
mod print;
mod program;
mod regex;
mod rules;
mod scope;
mod session;
mod solve;
mod sources;
mod testing;
pub mod typed;

use extent::Extent;

pub use analysis::Analysis;
pub use big_json::JsonNumbers;
pub use capability::{Capability, CapabilityUse};
pub use checked::{Checked, TypedName};
pub use declare::is_built_in_type;
pub use digest::Digest;
pub use errors::{Conflict, ConflictKind, Described, Nearest, Shape, misspelt_markers, nearest};
pub use extent::{Excerpt, offer_excerpt};
pub use infer::Leniency;
pub use loader::{Import, LoadError, Loaded, Loader, NoImports, Source};
pub use occurrence::NameTypes;
pub use program::Program;
pub use rules::{SafePin, SafePins, SafeState};
pub use scope::PRELUDE;
pub use session::{Session, Store, check_with_systems};
pub use sources::Sources;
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

/// One [`Session::check`], which keeps nothing.
pub fn check(entry: Source, options: impl Into<Options>, loader: &mut dyn Loader) -> Checked {
    Session::default().check(entry, options.into(), loader)
}

/// How many arguments the library's public function or constructor of this name takes.
pub fn library_arity(name: &str) -> Option<usize> {
    Extent::COMMON.library().arity(name)
}

/// The library's public names with their types. The first call of this or of [`check`] checks
/// the library, which happens once in a process.
pub fn library_names() -> &'static [TypedName] {
    &Extent::COMMON.library().typed_names
}
