//! A live index of a project's source files, and descriptions of it that fit a token budget.
//!
//! It reads other languages through tree-sitter, Rust through `syn` and Synoema through our parser,
//! so its callers need a stack of [`sno_syntax::STACK_BYTES`].
//! It knows nothing of MCP or of the type checker, and does not
//! confine the paths that a client names: the caller reads those files and brings their types.

mod budget;
mod declarations;
mod folders;
mod index;
mod outline;
mod source;
mod units;
pub mod views;

pub use budget::Fitted;
pub use declarations::{Declaration, Fit, Name, Placed};
pub use index::{Project, Projects};
pub use outline::{Dialect, Types};
pub use source::{IndexedFile, Language};
