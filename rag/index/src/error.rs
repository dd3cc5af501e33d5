//! The errors that several parts of this crate give.

use std::fmt::Display;
use std::path::Path;

use sno_budget::Exceeded;
use sno_syntax::Code;
pub use sno_syntax::Error;

pub type Result<T> = std::result::Result<T, Error>;

/// Indexing ran out of its budget, or was cancelled. What it had done is kept.
pub(crate) fn stopped(exceeded: Exceeded) -> Error {
    let (code, message) = match exceeded {
        Exceeded::Cancelled => (Code::Cancelled, "Indexing was stopped"),
        _ => (
            Code::Unfinished,
            "Only a part of the project is indexed, since one call has limited time and memory",
        ),
    };
    Error::new(code, message, "The next search goes on from here.")
}

/// For `map_err`. `verb` completes "Cannot ... PATH".
pub(crate) fn io_error<E: Display>(verb: &str, path: &Path) -> impl Fn(E) -> Error {
    move |cause| {
        Error::new(
            Code::IoError,
            format!("Cannot {verb} {}: {cause}", path.display()),
            "Check the path, its permissions and the free space.",
        )
    }
}

pub(crate) fn newer_format(what: &Path, found: u64, known: u64) -> Error {
    Error::new(
        Code::NewerFormat,
        format!(
            "{} has format {found}, and this version reads only {known}",
            what.display()
        ),
        "Upgrade snod. The file was left as it is.",
    )
}
