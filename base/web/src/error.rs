//! Why a request failed.

use std::{fmt, io};

use crate::url_label;

/// A variant with a text holds the HTTP library's own words, which are for showing only.
#[derive(Debug)]
pub enum Error {
    /// A status of 400 or above, from [`crate::Response::error_for_status`].
    Status(u16),
    /// The URL or a header cannot be sent. The text may repeat the URL, with its password.
    Invalid(String),
    /// No connection was made in time.
    ConnectTimeout(String),
    Timeout(String),
    /// The body is longer than this many bytes.
    TooLarge(u64),
    /// A redirect led from https to this plain address, which is given without its secrets.
    Downgrade(String),
    Io(io::Error),
    Other(String),
}

impl Error {
    /// Whether the connection ended before the response did.
    pub fn is_disconnect(&self) -> bool {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let Error::Io(error) = self else {
            return false;
        };
        matches!(
            error.kind(),
            UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe
        )
    }

    pub(crate) fn from_library(error: impl Into<ureq::Error>) -> Error {
        use ureq::Timeout::{Connect, Resolve};
        let error = error.into();
        let text = error.to_string();
        match error {
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => Error::Invalid(text),
            ureq::Error::Timeout(Connect | Resolve) => Error::ConnectTimeout(text),
            ureq::Error::Timeout(_) => Error::Timeout(text),
            ureq::Error::RequireHttpsOnly(url) => Error::Downgrade(url_label(&url)),
            ureq::Error::Io(error) => Error::Io(error),
            _ => Error::Other(text),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Status(status) => write!(out, "http status: {status}"),
            Error::TooLarge(limit) => write!(out, "the body is larger than {limit} bytes"),
            Error::Downgrade(url) => write!(out, "configured for https only: {url}"),
            Error::Io(error) => write!(out, "io: {error}"),
            Error::Invalid(text)
            | Error::ConnectTimeout(text)
            | Error::Timeout(text)
            | Error::Other(text) => out.write_str(text),
        }
    }
}

impl std::error::Error for Error {}
