//! The one HTTP client, with what goes with a download: retries, checksums and `.tar.gz` archives.
//!
//! It also has the TLS connections of programs. Every other call blocks.
//! This crate knows nothing of what is fetched, and writes no file. Its errors are data, which
//! each caller words for its own users.

pub mod archive;
mod checksum;
mod error;
mod request;
mod response;
pub mod retry;
mod tls;
mod url;

pub use checksum::{Hashing, is_same_checksum, sha256};
pub use error::Error;
pub use request::{MAX_REDIRECTS, Request, Timeouts};
pub use response::Response;
pub use tls::TlsStream;
pub use ureq::http::{StatusCode, Uri};
pub use url::{is_url, url_label, without_credentials};

/// The target under which each request's bytes are logged, keys and all. A log must turn it off.
pub const WIRE_LOG_TARGET: &str = "ureq_proto";
