//! A live index of the source files of a project.

mod walk;

pub use walk::{Entry, RULES_FILE, Walk, outer_rule_files, read_regular};
