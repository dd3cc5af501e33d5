//! The readers of search packs and of packages.
//!
//! A fuzzer cannot guess a checksum or a compressed stream, so an input is one of three layers: a
//! `.tar.gz`, a tar whose checksums are mended here, or the files themselves between separators.

use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use sno_packages::{Catalog, Installer, PackageSource, Registry, Store};

const SEPARATOR: &str = "\n====\n";
const GZIP_MARK: [u8; 2] = [0x1F, 0x8B];
const TAR_BLOCK: usize = 512;

pub fn pack(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let archive = archive(bytes, folder.path(), |text| {
        let [manifest, chunks, vectors] = sections(text);
        let manifest = manifest
            .replace("<CHUNKS>", &sha256(chunks.as_bytes()))
            .replace("<VECTORS>", &sha256(vectors.as_bytes()));
        tar(&[
            ("MANIFEST.json", &manifest),
            ("chunks.jsonl", chunks),
            ("vectors.bin", vectors),
        ])
    });
    let (origin, into) = (archive.to_str().unwrap(), folder.path().join("pack"));
    sno_rag::install::fetch_pack(origin, &into, &sno_rag::Unobserved)
        .and_then(|()| sno_rag::pack::verify(&into))
        .is_ok()
}

pub fn package(bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let archive = archive(bytes, folder.path(), |text| {
        let [manifest, library, _] = sections(text);
        tar(&[("p/sno.toml", manifest), ("p/lib.sno", library)])
    });
    let text = String::from_utf8_lossy(bytes);
    let index = sections(&text)[2].replace("<ARCHIVE>", &sha256(&std::fs::read(&archive).unwrap()));
    std::fs::write(folder.path().join("index.json"), index).unwrap();

    crate::with_compiler_stack(|| {
        let store = Store::new(&folder.path().join("home"));
        let registry = Registry::Folder(folder.path().to_owned());
        let releases = registry.releases().unwrap_or_default();
        let mut installer = Installer::new(&store, Some(&registry));
        let listed = releases.iter().take(2).map(|release| release.package.id());
        let sources = listed
            .filter_map(|id| id.parse().ok())
            .map(PackageSource::Named);
        for source in sources.chain([PackageSource::Path(archive)]) {
            installer.add(&source, None).ok();
        }
        // What was installed can be read back.
        let installed = store.list().unwrap();
        for added in &installer.added {
            let found = installed.iter().find(|one| one.id() == added.package.id());
            found.unwrap().manifest().unwrap();
        }
        if !releases.is_empty() {
            Catalog::new(&store, &releases).unwrap().search("greet");
        }
        !installer.added.is_empty()
    })
}

fn archive(input: &[u8], folder: &Path, tar_of_files: impl Fn(&str) -> Vec<u8>) -> PathBuf {
    let compressed = if input.starts_with(&GZIP_MARK) {
        input.to_vec()
    } else if input.first_chunk().is_some_and(is_tar_header) {
        gzip(&with_checksums(input))
    } else {
        gzip(&tar_of_files(&String::from_utf8_lossy(input)))
    };
    let path = folder.join("input.tar.gz");
    std::fs::write(&path, compressed).unwrap();
    path
}

fn sections(text: &str) -> [&str; 3] {
    let mut parts = text.splitn(3, SEPARATOR);
    [(); 3].map(|()| parts.next().unwrap_or_default())
}

fn is_tar_header(block: &[u8; TAR_BLOCK]) -> bool {
    block[257..].starts_with(b"ustar")
}

fn with_checksums(tar: &[u8]) -> Vec<u8> {
    let mut tar = tar.to_vec();
    for block in tar.as_chunks_mut().0 {
        if is_tar_header(block) {
            let mut header = tar::Header::from_byte_slice(block).clone();
            header.set_cksum();
            *block = *header.as_bytes();
        }
    }
    tar
}

fn tar(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        builder
            .append_data(&mut header, name, text.as_bytes())
            .unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
