//! The language server.
//!
//! `sno lsp` is the [`front`]: it reads the editor's messages, and passes them to a [`session`] in
//! the daemon or, failing that, in its own process. A session's one thread is the [`server`], which
//! turns positions into offsets, asks `sno-ide`, and words the answers. Only rules are proved on
//! another thread.

mod buffers;
mod features;
mod files;
mod front;
mod hosting;
mod inbox;
mod journal;
mod library;
mod projects;
mod protocol;
mod prover;
mod server;
mod session;

pub use front::serve_stdio;
pub(crate) use hosting::serve_editor;
