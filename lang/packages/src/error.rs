//! The one error type of this crate.

use std::fmt;
use std::path::Path;

use sno_syntax::{Code, Report};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What to do about it.
    pub hint: String,
    /// The errors in a package's source, each with the name of its file.
    pub causes: Vec<(String, Report)>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: hint.into(),
            causes: Vec::new(),
        }
    }

    /// A failure to `action` ("read", "write") a path.
    pub(crate) fn io(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(
            Code::IoError,
            format!("Cannot {action} {}: {cause}", path.display()),
            "Check the path, its permissions and the free space on its disk.",
        )
    }

    pub(crate) fn newer_format(what: &str, found: u32, known: u32) -> Self {
        Self::new(
            Code::NewerFormat,
            format!("{what} has format {found}, and this sno reads formats up to {known}"),
            "Install a newer sno.",
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
