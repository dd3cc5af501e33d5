//! The one shape of every error and warning, and the registry of their codes.
//!
//! This crate does no I/O, and knows nothing of the language's grammar or of MCP.

mod code;
mod diagnostic;
mod error;
mod registry;
mod render;
mod report;
mod source;
mod span;
mod stack;

pub use code::{Fixability, Severity, Stage};
pub use diagnostic::{Diagnostic, Fix};
pub use error::Error;
pub use registry::Code;
pub use report::{Location, Report, ReportFix};
pub use sno_text::Encoding;
pub use source::{Origin, SourceFile};
pub use span::{FileId, Span};
pub use stack::{StackFrame, stack_lines};

/// As in `1 file` and `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
