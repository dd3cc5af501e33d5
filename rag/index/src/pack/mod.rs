//! Packs: knowledge that was cut and embedded once, to be installed on other machines.

mod build;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sno_embed::Embedder;

pub use build::build;

use crate::chunk::Chunk;
use crate::collection::Document;
use crate::install::files::{read_versioned, sha256};
use crate::shard::vector;
use crate::stamp::Stamp;
use crate::{Error, Result, digest};

const FORMAT: u64 = 1;
pub(crate) const MANIFEST: &str = "MANIFEST.json";
const CHUNKS: &str = "chunks.jsonl";
const VECTORS: &str = "vectors.bin";
pub(crate) const FILES: [&str; 3] = [CHUNKS, VECTORS, MANIFEST];
const MAX_LINE_BYTES: usize = 64 << 10;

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
    Error::new("bad_pack", format!("The pack cannot be used: {why}"), hint)
}

pub(crate) fn manifest(folder: &Path) -> Result<Manifest> {
    read_versioned(&folder.join(MANIFEST), FORMAT, |why| {
        damaged(format!("{MANIFEST}: {why}"))
    })
}

fn verified(folder: &Path, name: &str, manifest: &Manifest) -> Result<Vec<u8>> {
    let bytes = fs::read(folder.join(name)).map_err(|cause| damaged(format!("{name}: {cause}")))?;
    let promised = manifest.sha256.get(name);
    let promised =
        promised.ok_or_else(|| damaged(format!("{MANIFEST} has no checksum for {name}")))?;
    crate::install::files::check_sum(name, &sha256(&bytes), promised)?;
    Ok(bytes)
}

/// Verifies and reads a pack. Its vectors are taken only if `embedder` made them.
pub(crate) fn documents(folder: &Path, embedder: Option<&Embedder>) -> Result<Vec<Document>> {
    let manifest = manifest(folder)?;
    let lines = verified(folder, CHUNKS, &manifest)?;
    let chunks = parse_chunks(&lines)?;
    let floats = verified(folder, VECTORS, &manifest)?;
    let dimensions = manifest
        .embedder
        .as_ref()
        .map_or(0, |maker| maker.dimensions);
    let expected_bytes = chunks
        .len()
        .saturating_mul(dimensions)
        .saturating_mul(size_of::<f32>());
    if chunks.len() != manifest.chunks || floats.len() != expected_bytes {
        return Err(damaged(format!(
            "{MANIFEST} promises {} chunks of {dimensions} dimensions, but there are {} chunks and {} bytes of vectors",
            manifest.chunks,
            chunks.len(),
            floats.len()
        )));
    }
    let made_them = |ours: &Embedder| {
        let maker = manifest.embedder.as_ref();
        maker.is_some_and(|maker| maker.fingerprint == ours.fingerprint())
            && dimensions == ours.dimensions()
    };
    let mut rows = embedder
        .is_some_and(made_them)
        .then(|| floats.as_chunks().0.chunks_exact(dimensions));
    let version = Stamp::Settled(digest(&[&lines]));
    let mut documents = BTreeMap::<String, Document>::new();
    for mut chunk in chunks {
        chunk.source.insert_str(0, "pack:");
        let new = || Document::new(&chunk.source, version.into(), Vec::new());
        let document = documents.entry(chunk.source.clone()).or_insert_with(new);
        let row = rows.as_mut().and_then(Iterator::next);
        let row = row.map(|row| {
            row.iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect::<Vec<_>>()
        });
        let row = row.filter(|row| row.iter().all(|number| number.is_finite()));
        document.vectors.push(row.as_deref().map(vector::quantise));
        document.chunks.push(chunk);
    }
    Ok(documents.into_values().collect())
}

fn parse_chunks(lines: &[u8]) -> Result<Vec<Chunk>> {
    let lines = lines.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(lines);
    let numbered = (1..).zip(lines.split(|byte| *byte == b'\n'));
    let parse = |(number, line): (usize, &[u8])| {
        let wrong = |why: String| damaged(format!("{CHUNKS}, line {number}: {why}"));
        if line.len() > MAX_LINE_BYTES {
            return Err(wrong(format!("it is longer than {MAX_LINE_BYTES} bytes")));
        }
        serde_json::from_slice(line).map_err(|cause| wrong(cause.to_string()))
    };
    numbered
        .filter(|(_, line)| !line.trim_ascii().is_empty())
        .map(parse)
        .collect()
}
