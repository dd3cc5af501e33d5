//! Translates Python and JavaScript into Synoema, with their own meanings or not at all.

pub mod ast;
pub mod read;
pub mod refusal;
