//! The addresses by which editors and agents name files: `file://` URIs, and what they send instead.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use sno_platform::fs::path_from_bytes;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The hosts under which Windows shows the files of WSL. A distribution's name follows.
const WSL_HOSTS: [&str; 2] = ["wsl.localhost", "wsl$"];

/// Why an address names no file of this machine. Shown, it completes a sentence about the address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AddressError {
    Relative,
    OtherScheme(String),
    OtherHost(String),
}

impl fmt::Display for AddressError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Relative => write!(f, "is neither an absolute path nor the URI of one"),
            Self::OtherScheme(scheme) => write!(f, "has the scheme `{scheme}`, not `file`"),
            Self::OtherHost(host) => write!(f, "is on another machine, `{host}`"),
        }
    }
}

impl std::error::Error for AddressError {}

/// The `file://` URI of an absolute path.
pub fn file_uri(path: impl AsRef<Path>) -> String {
    let bytes = path.as_ref().as_os_str().as_encoded_bytes();
    format!("file://{}", percent_encode(bytes, ESCAPED))
}

/// The absolute path that a URI or a path stands for. Nothing is read, and links are not resolved.
///
/// Escapes count in a URI, and not in a bare path. An address of Windows is read as WSL sees it:
/// `C:\x` is `/mnt/c/x`, and `\\wsl$\Ubuntu\x` is `/x`.
pub fn local_path(address: &str) -> Result<PathBuf, AddressError> {
    parse(address, split_scheme(address).is_some())
}

/// As [`local_path`], for a folder that should exist. Some clients escape a bare path, and some
/// paste a path after `file://` as it is, so the other reading is taken if only that one is there.
pub fn local_folder(address: &str) -> Result<PathBuf, AddressError> {
    let usual = local_path(address);
    if usual.as_ref().is_ok_and(|path| path.exists()) {
        return usual;
    }
    match parse(address, split_scheme(address).is_none()) {
        Ok(other) if other.exists() => Ok(other),
        _ => usual,
    }
}

fn parse(address: &str, is_escaped: bool) -> Result<PathBuf, AddressError> {
    let (scheme, rest) = split_scheme(address).unwrap_or(("", address));
    let rest: Vec<u8> = if is_escaped {
        percent_decode_str(rest).collect()
    } else {
        rest.into()
    };
    let path = match scheme.to_ascii_lowercase().as_str() {
        "" => bare_path(&rest)?,
        "file" => file_path(&rest)?,
        "vscode-remote" => remote_path(&rest)?,
        _ => return Err(AddressError::OtherScheme(scheme.to_owned())),
    };
    // This drops doubled and trailing slashes.
    Ok(path_from_bytes(path).components().collect())
}

/// A single letter before the colon is a drive.
fn split_scheme(address: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = address.split_once(':')?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    let is_scheme = scheme.len() > 1
        && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(is_allowed);
    is_scheme.then_some((scheme, rest))
}

/// What follows `file:`.
fn file_path(rest: &[u8]) -> Result<Vec<u8>, AddressError> {
    let Some(after_slashes) = rest.strip_prefix(b"//") else {
        return bare_path(rest);
    };
    let (host, path) = split_name(after_slashes);
    if host.is_empty() || host.eq_ignore_ascii_case(b"localhost") {
        return bare_path(path);
    }
    drive_path(after_slashes)
        .or_else(|| wsl_path(after_slashes))
        .ok_or_else(|| other_host(host))
}

/// What follows `vscode-remote:`. Only WSL is known to be the machine that a server runs on.
fn remote_path(rest: &[u8]) -> Result<Vec<u8>, AddressError> {
    let (host, path) = split_name(without_leading_separators(rest));
    if host.to_ascii_lowercase().starts_with(b"wsl+") {
        return Ok([b"/", path].concat());
    }
    Err(other_host(host))
}

fn bare_path(path: &[u8]) -> Result<Vec<u8>, AddressError> {
    let names = without_leading_separators(path);
    let separators = &path[..path.len() - names.len()];
    // Windows writes `\\?\` before a long path.
    if let Some(share) = names.strip_prefix(br"?\UNC\") {
        return wsl_path(share).ok_or_else(|| other_host(split_name(share).0));
    }
    if let Some(path) = drive_path(names.strip_prefix(br"?\").unwrap_or(names)) {
        return Ok(path);
    }
    if !separators.is_empty()
        && let Some(path) = wsl_path(names)
    {
        return Ok(path);
    }
    if separators.ends_with(br"\\") {
        return Err(other_host(split_name(names).0));
    }
    if !path.starts_with(b"/") {
        return Err(AddressError::Relative);
    }
    Ok(path.to_vec())
}

/// `C:\x` where WSL mounts it.
fn drive_path(path: &[u8]) -> Option<Vec<u8>> {
    let ([letter, b':' | b'|'], rest) = split_name(path) else {
        return None;
    };
    if !letter.is_ascii_alphabetic() {
        return None;
    }
    let drive = [letter.to_ascii_lowercase()];
    Some([&b"/mnt/"[..], &drive, &with_forward_slashes(rest)].concat())
}

/// `wsl$\Ubuntu\x` inside that distribution.
fn wsl_path(share: &[u8]) -> Option<Vec<u8>> {
    let (host, rest) = split_name(share);
    let is_host = |name: &&str| host.eq_ignore_ascii_case(name.as_bytes());
    if !WSL_HOSTS.iter().any(is_host) {
        return None;
    }
    let (_distribution, path) = split_name(without_leading_separators(rest));
    Some([&b"/"[..], &with_forward_slashes(path)].concat())
}

fn other_host(host: &[u8]) -> AddressError {
    AddressError::OtherHost(String::from_utf8_lossy(host).into_owned())
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\')
}

/// The first name of a path, and the rest with its separator.
fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.iter().position(is_separator).unwrap_or(path.len()))
}

fn without_leading_separators(path: &[u8]) -> &[u8] {
    &path[path.iter().take_while(|byte| is_separator(byte)).count()..]
}

fn with_forward_slashes(path: &[u8]) -> Vec<u8> {
    let forward = |byte: &u8| if is_separator(byte) { b'/' } else { *byte };
    path.iter().map(forward).collect()
}
