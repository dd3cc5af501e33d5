//! Hashes that stand for contents in the keys of caches.

use std::hash::{Hash, Hasher};

/// A cryptographic hash, so that equal digests mean equal contents whoever wrote them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes each part's length too, so that no two lists of parts collide.
    pub fn of(parts: &[&[u8]]) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        Digest(hasher.finalize().into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Its first 64 bits.
    #[inline]
    pub fn short(&self) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[0])
    }
}

impl Hash for Digest {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.short());
    }
}
