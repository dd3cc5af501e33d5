//! A live index of the source files of a project.

mod walk;

pub use walk::{Entry, Walk, read_regular};
