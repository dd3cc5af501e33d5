//! Packs: knowledge that was cut and embedded once, to be installed on other machines.

mod build;
mod read;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sno_syntax::Code;

pub use build::build;
pub(crate) use read::documents;

use crate::install::files::read_versioned;
use crate::{Error, Result};

const FORMAT: u64 = 1;
pub(crate) const MANIFEST: &str = "MANIFEST.json";
const CHUNKS: &str = "chunks.jsonl";
const VECTORS: &str = "vectors.bin";
pub(crate) const FILES: [&str; 3] = [CHUNKS, VECTORS, MANIFEST];
/// All of a pack's chunks are held in memory.
const MAX_CHUNKS: usize = 250_000;
const MAX_CHUNKS_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u64,
    pub chunks: usize,
    /// What made the vectors. Without one, `vectors.bin` is empty.
    pub embedder: Option<PackEmbedder>,
    /// Of the other two files, by name.
    pub sha256: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackEmbedder {
    pub name: String,
    pub fingerprint: String,
    pub dimensions: usize,
}

pub(crate) fn is_archive(name: &str) -> bool {
    name.ends_with(".tar.gz") || name.ends_with(".tgz")
}

pub(crate) fn damaged(why: String) -> Error {
    let hint = "Build it again with `sno build-index DIR --out PACK`, or fetch it again.";
    Error::new(
        Code::BadPack,
        format!("The pack cannot be used: {why}"),
        hint,
    )
}

fn check_size(chunks: usize, bytes: u64) -> Result<()> {
    if chunks <= MAX_CHUNKS && bytes <= MAX_CHUNKS_BYTES {
        return Ok(());
    }
    let message = format!(
        "The pack is too large: it has {chunks} chunks in {} MiB, and the most is {MAX_CHUNKS} in {} MiB",
        bytes >> 20,
        MAX_CHUNKS_BYTES >> 20
    );
    Err(Error::new(
        Code::BadPack,
        message,
        "Build it from fewer files.",
    ))
}

pub(crate) fn manifest(folder: &Path) -> Result<Manifest> {
    read_versioned(&folder.join(MANIFEST), FORMAT, |why| {
        damaged(format!("{MANIFEST}: {why}"))
    })
}

/// Reads all of the pack in a folder, and gives its manifest if nothing is wrong.
pub fn verify(folder: &Path) -> Result<Manifest> {
    documents(folder, None).and_then(|_| manifest(folder))
}
