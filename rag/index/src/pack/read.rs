//! Verifying a pack's folder and reading it, in no more memory than its chunks need.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use sno_embed::Embedder;
use sno_web::{Hashing, sha256};

use super::{CHUNKS, MANIFEST, MAX_CHUNKS_BYTES, Manifest, VECTORS, check_size, damaged};
use crate::chunk::Chunk;
use crate::collection::Document;
use crate::install::files::check_sum;
use crate::shard::vector::{self, Vector};
use crate::{Error, Result, digest};
use sno_files::Stamp;

const MAX_LINE_BYTES: usize = 64 << 10;

/// Its vectors are taken only if `embedder` made them.
pub fn documents(folder: &Path, embedder: Option<&Embedder>) -> Result<Vec<Document>> {
    let manifest = super::manifest(folder)?;
    let (file, bytes) = open(folder, CHUNKS)?;
    check_size(manifest.chunks, bytes)?;
    let mut lines = Vec::with_capacity(bytes as usize);
    let read = file.take(MAX_CHUNKS_BYTES).read_to_end(&mut lines);
    read.map_err(in_file(CHUNKS))?;
    verify(CHUNKS, &sha256(&lines), &manifest)?;
    let chunks = parse_chunks(&lines, manifest.chunks)?;
    let version = Stamp::Settled(digest(&[&lines]));
    drop(lines);

    let mut vectors = vectors(folder, &manifest, embedder)?.into_iter();
    let mut documents = BTreeMap::<String, Document>::new();
    for mut chunk in chunks {
        chunk.source.insert_str(0, "pack:");
        let new = || Document::new(&chunk.source, version.into(), Vec::new());
        let document = documents.entry(chunk.source.clone()).or_insert_with(new);
        document.vectors.push(vectors.next().flatten());
        document.chunks.push(chunk);
    }
    Ok(documents.into_values().collect())
}

fn in_file<E: Display>(name: &str) -> impl Fn(E) -> Error {
    move |cause| damaged(format!("{name}: {cause}"))
}

/// The file and its length. Opening anything else, such as a FIFO, might wait for ever.
fn open(folder: &Path, name: &str) -> Result<(File, u64)> {
    let path = folder.join(name);
    let found = path.metadata().map_err(in_file(name))?;
    if !found.is_file() {
        return Err(in_file(name)("not a regular file"));
    }
    Ok((File::open(path).map_err(in_file(name))?, found.len()))
}

fn verify(name: &str, found: &str, manifest: &Manifest) -> Result<()> {
    let promised = manifest.sha256.get(name);
    let promised =
        promised.ok_or_else(|| damaged(format!("{MANIFEST} has no checksum for {name}")))?;
    check_sum(name, found, promised)
}

fn parse_chunks(lines: &[u8], promised: usize) -> Result<Vec<Chunk>> {
    let lines = sno_text::Encoding::Utf8.skip_bom(lines);
    let numbered = (1..).zip(lines.split(|byte| *byte == b'\n'));
    let filled = numbered.filter(|(_, line)| !line.trim_ascii().is_empty());
    let count = filled.clone().count();
    if count != promised {
        return Err(damaged(format!(
            "{MANIFEST} promises {promised} chunks, but there are {count}"
        )));
    }
    let parse = |(number, line): (usize, &[u8])| {
        let wrong = |why: String| damaged(format!("{CHUNKS}, line {number}: {why}"));
        if line.len() > MAX_LINE_BYTES {
            return Err(wrong(format!("it is longer than {MAX_LINE_BYTES} bytes")));
        }
        serde_json::from_slice(line).map_err(|cause| wrong(cause.to_string()))
    };
    filled.map(parse).collect()
}

/// One for each chunk, or none at all if another model made them. The file is verified either way.
fn vectors(
    folder: &Path,
    manifest: &Manifest,
    embedder: Option<&Embedder>,
) -> Result<Vec<Option<Vector>>> {
    let maker = manifest.embedder.as_ref();
    let dimensions = maker.map_or(0, |maker| maker.dimensions);
    let row_bytes = dimensions.saturating_mul(size_of::<f32>());
    let (file, bytes) = open(folder, VECTORS)?;
    let is_whole = bytes == row_bytes.saturating_mul(manifest.chunks) as u64;
    let made_them = |ours: &Embedder| {
        maker.is_some_and(|maker| maker.fingerprint == ours.fingerprint())
            && dimensions == ours.dimensions()
    };
    let (mut file, mut vectors) = (Hashing::new(BufReader::new(file)), Vec::new());
    if is_whole && embedder.is_some_and(made_them) {
        let mut row = vec![0; row_bytes];
        for _ in 0..manifest.chunks {
            file.read_exact(&mut row).map_err(in_file(VECTORS))?;
            let floats = row.as_chunks().0.iter().copied().map(f32::from_le_bytes);
            let floats: Vec<f32> = floats.collect();
            let is_finite = floats.iter().all(|number| number.is_finite());
            vectors.push(is_finite.then(|| vector::quantise(&floats)));
        }
    }
    io::copy(&mut file, &mut io::sink()).map_err(in_file(VECTORS))?;
    verify(VECTORS, &file.sha256(), manifest)?;
    if !is_whole {
        return Err(damaged(format!(
            "{MANIFEST} promises {} chunks of {dimensions} dimensions, but there are {bytes} bytes of vectors",
            manifest.chunks
        )));
    }
    Ok(vectors)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;

    const LINE: &str = "{\"scope\":\"docs\",\"source\":\"a.md\",\"line\":1,\"text\":\"a\"}\n";

    fn pack(lines: &str, chunks: usize, dimensions: usize) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let manifest = json!({
            "format_version": 1,
            "chunks": chunks,
            "embedder": {"name": "", "fingerprint": "", "dimensions": dimensions},
            "sha256": {CHUNKS: sha256(lines.as_bytes()), VECTORS: sha256(&[0; 8])},
        });
        fs::write(folder.path().join(MANIFEST), manifest.to_string()).unwrap();
        fs::write(folder.path().join(CHUNKS), lines).unwrap();
        fs::write(folder.path().join(VECTORS), [0; 8]).unwrap();
        folder
    }

    #[test]
    fn what_is_too_large_or_miscounted_is_refused() {
        let two = LINE.repeat(2);
        assert_eq!(
            documents(pack(&two, 2, 1).path(), None).unwrap()[0]
                .chunks
                .len(),
            2
        );
        let long = pack(&two, 2, 1);
        let file = File::create(long.path().join(CHUNKS)).unwrap();
        file.set_len(MAX_CHUNKS_BYTES + 1).unwrap();
        for (folder, why) in [
            (long, "too large"),
            (pack(&two, usize::MAX, 1), "too large"),
            (pack(&two, 1, 2), "promises 1 chunks, but there are 2"),
            (pack(&two, 2, usize::MAX), "8 bytes of vectors"),
        ] {
            let error = documents(folder.path(), None).err().unwrap();
            assert!(error.message.contains(why), "{error}");
        }
    }
}
