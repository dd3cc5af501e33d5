//! SHA-256, in hexadecimal.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Some tools print a checksum in capitals.
pub fn is_same_checksum(found: &str, promised: &str) -> bool {
    found.eq_ignore_ascii_case(promised)
}

/// Hashes what is read through it.
pub struct Hashing<R> {
    reader: R,
    hasher: Sha256,
}

impl<R: Read> Hashing<R> {
    pub fn new(reader: R) -> Hashing<R> {
        let hasher = Sha256::new();
        Hashing { reader, hasher }
    }

    pub fn sha256(self) -> String {
        format!("{:x}", self.hasher.finalize())
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}
