//! Answers questions about a project's names: what one means, where it is used, and how to rename it.
//!
//! Each file's names are indexed from its text alone, and resolved through its imports when a
//! question comes. Types and errors are the checker's. Broken source is ordinary input.
//!
//! Places are byte offsets. This crate knows nothing of LSP, MCP or terminals. Every call blocks,
//! needs a stack of [`sno_syntax::STACK_BYTES`], and can be stopped by a budget.

mod assist;
mod describe;
mod document;
mod graph;
mod index;
mod library;
mod project;
mod query;
mod references;
mod rename;
mod resolve;
mod snapshot;

pub use assist::{
    Completion, CompletionKind, Completions, InlayType, MissingImport, NameToken, OutlineItem,
    Signature, SignatureParameter, SymbolMatch,
};
pub use describe::Description;
pub use document::{Address, Document, Place};
pub use graph::DocId;
pub use index::{Kind, Role};
pub use project::Project;
pub use query::{DEFAULT_REFERENCES, Explorer, Inspection, Paths, Query, Renamed, Turn};
pub use references::{Found, Reference, References};
pub use rename::{ApplyError, Edit, FileEdits, Refusal, Rename};
pub use resolve::Symbol;
pub use snapshot::Snapshot;
