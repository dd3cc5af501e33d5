//! An error that has no place in a program.

use std::fmt;

use serde::Serialize;

use crate::{Code, Report};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error {
            code,
            message: message.into(),
            hint: hint.into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.message, self.hint)
    }
}

impl std::error::Error for Error {}

impl From<Error> for Report {
    fn from(error: Error) -> Report {
        Report::error(error.code, error.message, error.hint)
    }
}
