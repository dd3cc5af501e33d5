//! `file://` URIs.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sno_platform::fs::path_from_bytes;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn file_uri(path: &str) -> String {
    format!("file://{}", utf8_percent_encode(path, ESCAPED))
}

/// `None` for anything but the URI of a file on this machine.
pub fn file_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path = rest.strip_prefix("localhost").unwrap_or(rest);
    if !path.starts_with('/') {
        return None;
    }
    Some(path_from_bytes(percent_decode_str(path).collect()))
}
