//! Reading a file for a search: text is told by its content.

use std::io::{self, Read};
use std::path::Path;

use sno_platform::fs as platform;
use sno_text::Encoding;

use crate::keys::is_key_name;
use crate::kind::is_secret_store;
use crate::{Reason, Root, read_regular};

/// So much of a larger file is looked at first, which spares reading images and archives.
const HEAD_BYTES: u64 = 8 << 10;

/// `path` is a real one inside the root, and `size` what it had when it was last seen.
pub(crate) fn read(root: &Root, path: &Path, size: u64, max_bytes: u64) -> Result<Vec<u8>, Reason> {
    if is_secret_store(root.relative(path)) {
        return Err(Reason::Secret);
    }
    if size > 2 * HEAD_BYTES && !is_key_name(path) && is_binary(&head(path).map_err(reason_of)?) {
        return Err(Reason::Binary);
    }
    let bytes = read_regular(path, max_bytes).map_err(reason_of)?;
    root.screen(path, &bytes).map_err(|_| Reason::Secret)?;
    if is_binary(&bytes) {
        return Err(Reason::Binary);
    }
    Ok(bytes)
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    // Merely opening a device can have effects.
    if !path.symlink_metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut head = Vec::new();
    let file = platform::open_unfollowed(path)?;
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// As for git, a zero byte tells. In UTF-16 it takes two.
fn is_binary(bytes: &[u8]) -> bool {
    if Encoding::by_bom(bytes).is_utf8() {
        return memchr::memchr(0, bytes).is_some();
    }
    bytes.chunks(2).any(|unit| unit == [0, 0])
}

fn reason_of(error: io::Error) -> Reason {
    match error.kind() {
        io::ErrorKind::FileTooLarge => Reason::TooLarge,
        _ => Reason::Unreadable,
    }
}
