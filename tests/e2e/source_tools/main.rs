//! The commands of `sno` that work on source text, and the catalogue of errors.

mod ambiguity;
mod catalogue;
mod doc;
mod editors;
mod fix;
mod fmt;
mod lsp;
mod overwriting;
mod wording;
