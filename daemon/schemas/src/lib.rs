//! Validates JSON assets against a folder of JSON Schemas, and lists, compares and posts them.
//!
//! [`Lab`] has one function for each method, which takes its parameters as JSON text and gives its
//! whole result. This crate knows nothing of JSON-RPC, MCP or the language, and has no schema built
//! in. It reads only the two configured folders, and contacts only the configured back end.

mod backend;
mod compile;
mod diff;
mod errand;
mod explain;
mod folder;
mod inline;
mod link;
mod methods;
mod params;
pub mod reply;
mod sources;
mod text;
mod validate;
mod value;
mod verdict;
mod view;
mod wording;

pub use compile::Cache;
pub use errand::{Courier, do_errand};
pub use folder::Folder;
pub use methods::Lab;
pub use params::Params;
