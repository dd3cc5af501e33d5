//! What an editor shows while a person types: completions, signatures, symbols, inlays and colours.
//!
//! Any offset will do. One inside a character stands for its start, and one past the end for the end.

mod code;
mod complete;
mod draft;
mod imports;
mod inlays;
mod matching;
mod signature;
mod symbols;
mod tokens;

pub use complete::{Completion, CompletionKind, Completions};
pub use imports::MissingImport;
pub use inlays::InlayType;
pub use signature::{Signature, SignatureParameter};
pub use symbols::{OutlineItem, SymbolMatch};
pub use tokens::NameToken;

use sno_syntax::{FileId, Span};

use crate::index::Kind;
use crate::resolve::PRELUDE;

fn span_of(start: usize, end: usize) -> Span {
    Span::new(FileId::default(), start as u32, end as u32)
}

/// What a name that the checker itself provides would be if the library declared it.
fn built_in_kind(name: &str) -> Kind {
    match name {
        PRELUDE => Kind::Module,
        "Nil" | "Cons" => Kind::Constructor,
        "result" => Kind::Local,
        _ if sno_types::is_built_in_type(name) => Kind::DataType,
        _ => Kind::Function,
    }
}
