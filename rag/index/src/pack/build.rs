//! Making a pack from a folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use sno_config::Home;
use sno_embed::Embedder;
use sno_files::Policy;
use sno_syntax::Code;
use sno_web::sha256;

use super::{CHUNKS, FILES, FORMAT, MANIFEST, Manifest, PackEmbedder, VECTORS};
use crate::chunk::{self, Chunk};
use crate::error::io_error;
use crate::install::Installed;
use crate::project::tree::{FileKind, Tree};
use crate::{Error, Observer, Result, Scope, parallel};

const BATCH_CHUNKS: usize = 64;

/// Embeds with the model in use. `out` becomes a folder, or an archive if it ends in `.tar.gz` or
/// `.tgz`.
pub fn build(home: &Home, root: &Path, out: &Path, observer: &dyn Observer) -> Result<Manifest> {
    let is_archive = super::is_archive(&out.to_string_lossy());
    if !is_archive {
        check_replaceable(out)?;
    }
    let installed = Installed::current(home)?;
    let embedder = Installed::embedder_of(installed.as_ref())?;
    // A pack is for others, so what the user opened to their own tools stays closed.
    let mut tree = Tree::new(root, Policy::new(home.path(), &[]));
    tree.view.refresh();
    let mut names: Vec<&str> = tree.names().collect();
    names.retain(|name| FileKind::of(Path::new(name)).is_knowledge());
    let chunks = parallel::map(names, |name| chunks_of(&tree, name))?.concat();
    if chunks.is_empty() {
        let message = format!(
            "{} holds no Markdown and no .sno file to pack",
            root.display()
        );
        return Err(Error::new(
            Code::NotFound,
            message,
            "Hidden files, git-ignored files and private keys are left out.",
        ));
    }
    let lines: String = chunks
        .iter()
        .map(|chunk| format!("{}\n", serde_json::json!(chunk)))
        .collect();
    super::check_size(chunks.len(), lines.len() as u64)?;
    let vectors = match &embedder {
        Some(embedder) => floats(embedder, &chunks, observer)?,
        None => Vec::new(),
    };
    let sums = [(CHUNKS, lines.as_bytes()), (VECTORS, &vectors)];
    let manifest = Manifest {
        format_version: FORMAT,
        chunks: chunks.len(),
        embedder: embedder.map(|embedder| PackEmbedder {
            name: Installed::model_name(installed.as_ref())
                .unwrap_or_default()
                .to_owned(),
            fingerprint: embedder.fingerprint().to_owned(),
            dimensions: embedder.dimensions(),
        }),
        sha256: sums
            .map(|(name, bytes)| (name.to_owned(), sha256(bytes)))
            .into(),
    };
    let described = format!("{:#}\n", serde_json::json!(manifest));
    let contents = [lines.as_bytes(), &vectors, described.as_bytes()];
    let written = match is_archive {
        true => archive(contents).and_then(|bytes| replace(out, &bytes)),
        false => FILES
            .iter()
            .zip(contents)
            .try_for_each(|(name, bytes)| replace(&out.join(name), bytes)),
    };
    written.map_err(io_error("write", out))?;
    Ok(manifest)
}

/// A pack's files have common names, and someone else's must not be lost.
fn check_replaceable(out: &Path) -> Result<()> {
    let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
    let Some(taken) = FILES.iter().map(|name| out.join(name)).rfind(is_there) else {
        return Ok(());
    };
    let hint = format!("Give --out another folder, or remove {}.", taken.display());
    if !taken.ends_with(MANIFEST) {
        let message = format!("{} exists, and is no part of a pack", taken.display());
        return Err(Error::new(Code::AlreadyExists, message, hint));
    }
    let manifest = super::manifest(out);
    manifest.map(drop).map_err(|error| Error { hint, ..error })
}

fn chunks_of(tree: &Tree, name: &str) -> Vec<Chunk> {
    let Some(file) = tree.text(name) else {
        return Vec::new();
    };
    let (path, text) = (Path::new(name), file.text());
    if FileKind::of(path) == FileKind::Program {
        return chunk::example(name, text);
    }
    if path.ends_with("SKILL.md") {
        return chunk::skill(name, text);
    }
    let mut scopes = [Scope::Corpus, Scope::Traces].into_iter();
    let scope = scopes.find(|scope| path.iter().any(|folder| folder == scope.as_str()));
    let entries = scope.map(|scope| chunk::entries(scope, text, |_| name.to_owned()));
    let entries = entries.filter(|entries| !entries.is_empty());
    entries.unwrap_or_else(|| chunk::sections(text, |_| name.to_owned()))
}

fn floats(embedder: &Embedder, chunks: &[Chunk], observer: &dyn Observer) -> Result<Vec<u8>> {
    let (mut bytes, mut done) = (Vec::new(), 0);
    for batch in chunks.chunks(BATCH_CHUNKS) {
        for floats in parallel::map(batch.iter().collect(), |chunk| {
            embedder.embed(&chunk.gist())
        })? {
            let floats = floats.unwrap_or_else(|_| vec![0.0; embedder.dimensions()]);
            bytes.extend(floats.into_iter().flat_map(f32::to_le_bytes));
        }
        done += batch.len() as u64;
        observer.progress("Embedding chunks", done, chunks.len() as u64);
    }
    Ok(bytes)
}

fn archive(contents: [&[u8]; 3]) -> io::Result<Vec<u8>> {
    sno_web::archive::pack(FILES.iter().zip(contents), 0)
}

/// The file is whole or as it was, and gets the usual permissions: packs are for sharing.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    sno_files::replace(&path, bytes, 0o666)
}
