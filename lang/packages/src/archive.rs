//! A package as one file: a gzipped tar, and its SHA-256 checksum.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use sno_syntax::Code;
use tar::EntryType;

use crate::contents::{self, Contents};
use crate::selection::{Omission, Purpose};
use crate::{Error, Package, Result, Store, disk, verify};

/// Leaves room for the headers of the most files that a package may hold.
pub(crate) const MAX_BYTES: u64 = contents::MAX_BYTES + (4 << 20);
/// The time of every packed file. Some tools warn about 0.
const FILE_TIME: u64 = 1_000_000_000;

/// A package that passed its checks, ready to be handed out.
pub struct Packed {
    pub package: Package,
    pub sha256: String,
    pub warnings: Vec<String>,
    /// The path and size of each file that it holds.
    pub files: Vec<(String, usize)>,
    pub omitted: BTreeMap<PathBuf, Omission>,
    bytes: Vec<u8>,
}

/// Checks the package in a folder and packs it. The same files always give the same bytes.
pub fn pack(folder: &Path, store: &Store) -> Result<Packed> {
    let contents = Contents::select(folder, store, Purpose::Publishing)?;
    let explained = |error| contents.explain(error);
    let manifest = contents.manifest().map_err(explained)?;
    let warnings =
        verify::verify(&contents, &manifest, store, verify::Stage::Draft).map_err(explained)?;
    let files = contents
        .files()
        .map(|(path, bytes)| (path.to_owned(), bytes.len()));
    let top = format!("{}-{}", manifest.package.name, manifest.package.version);
    let bytes = write(&contents, &top).map_err(|cause| Error::io("pack", folder, cause))?;
    Ok(Packed {
        package: manifest.package,
        sha256: sha256(&bytes),
        warnings,
        files: files.collect(),
        omitted: contents.omitted,
        bytes,
    })
}

impl Packed {
    pub fn file_name(&self) -> String {
        format!("{}-{}.tar.gz", self.package.name, self.package.version)
    }

    /// Writes the archive into a folder, with its checksum beside it as `sha256sum` prints it.
    pub fn save(&self, folder: &Path) -> Result<PathBuf> {
        let name = self.file_name();
        let path = folder.join(&name);
        require_ours(&path, is_our_archive)?;
        require_ours(&checksum_path(&path), |line| {
            let sum = line.strip_suffix(format!("  {name}\n").as_bytes());
            sum.is_some_and(|sum| sum.len() == self.sha256.len())
        })?;
        self.overwrite(folder)
    }

    /// As [`Packed::save`], where the two files are known to be ours.
    pub(crate) fn overwrite(&self, folder: &Path) -> Result<PathBuf> {
        disk::create_dir(folder)?;
        let _turn = disk::Turn::take(folder);
        let name = self.file_name();
        let path = folder.join(&name);
        disk::write(&path, &self.bytes)?;
        let line = format!("{}  {name}\n", self.sha256);
        disk::write(&checksum_path(&path), line.as_bytes())?;
        Ok(path)
    }
}

/// Other tools call their archives `NAME-VERSION.tar.gz` too.
fn require_ours(path: &Path, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<()> {
    let is_free = path.symlink_metadata().is_err();
    if is_free || disk::read(path, MAX_BYTES).is_ok_and(|old| is_ours(&old)) {
        return Ok(());
    }
    Err(Error::new(
        Code::AlreadyExists,
        format!(
            "{} exists, and `sno pkg pack` did not write it",
            path.display()
        ),
        "Move it away, or name another folder with `--out`.",
    ))
}

fn is_our_archive(bytes: &[u8]) -> bool {
    let mut archive = tar::Archive::new(MultiGzDecoder::new(bytes).take(MAX_BYTES));
    let first = archive.entries().ok().and_then(|mut all| all.next()?.ok());
    first.is_some_and(|entry| entry.header().mtime().is_ok_and(|time| time == FILE_TIME))
}

pub(crate) fn checksum_path(archive: &Path) -> PathBuf {
    archive.with_added_extension("sha256")
}

/// In hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// `expected` is a checksum, or a line of `sha256sum` that starts with one.
pub(crate) fn check_sum(bytes: &[u8], expected: &str, label: &str) -> Result<()> {
    let expected = expected.split_whitespace().next().unwrap_or_default();
    let found = sha256(bytes);
    if found.eq_ignore_ascii_case(expected) {
        return Ok(());
    }
    let expected: String = expected.escape_debug().take(found.len()).collect();
    Err(Error::new(
        Code::ChecksumMismatch,
        format!("{label} has the SHA-256 checksum {found}, but should have {expected}"),
        "The archive was damaged or changed, and is not installed. Fetch it again, or ask its author.",
    ))
}

fn write(contents: &Contents, top: &str) -> io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, bytes) in contents.files() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(FILE_TIME);
        builder.append_data(&mut header, format!("{top}/{path}"), bytes)?;
    }
    builder.into_inner()?.finish()
}

pub(crate) fn read(bytes: &[u8], label: &str) -> Result<Contents> {
    let damaged = |cause: io::Error| {
        Error::new(
            Code::BadArchive,
            format!(
                "{label} is not a whole .tar.gz archive: {}",
                cause.to_string().escape_debug()
            ),
            "Give a package's folder, or an archive that `sno pkg pack` made.",
        )
    };
    let mut unpacked = Vec::new();
    let mut decoder = MultiGzDecoder::new(bytes).take(MAX_BYTES + 1);
    decoder.read_to_end(&mut unpacked).map_err(damaged)?;
    if unpacked.len() as u64 > MAX_BYTES {
        return Err(disk::too_large(&format!("Unpacked, {label}"), MAX_BYTES));
    }
    let mut contents = Contents::default();
    let mut archive = tar::Archive::new(unpacked.as_slice());
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let path = entry.path().map_err(damaged)?.into_owned();
        match entry.header().entry_type() {
            EntryType::Regular => {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes).map_err(damaged)?;
                contents.insert(&path, bytes)?;
            }
            EntryType::Directory | EntryType::XGlobalHeader => {}
            _ => return Err(contents::not_a_file(&path)),
        }
    }
    Ok(contents.without_top_folder())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An archive with any path in it, which `tar::Builder` would refuse to write.
    fn archive_with(entries: &[(&str, EntryType, &[u8])]) -> Vec<u8> {
        let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (path, kind, bytes) in entries {
            let mut header = tar::Header::new_old();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_entry_type(*kind);
            header.set_size(bytes.len() as u64);
            header.set_cksum();
            builder.append(&header, *bytes).unwrap();
        }
        builder.into_inner().unwrap().finish().unwrap()
    }

    fn refusal(entries: &[(&str, EntryType, &[u8])]) -> Code {
        read(&archive_with(entries), "test").unwrap_err().code
    }

    #[test]
    fn no_entry_leads_out_of_the_package() {
        for path in ["../out.sno", "/tmp/out.sno", "p/../../out.sno"] {
            assert_eq!(
                refusal(&[(path, EntryType::Regular, b"")]),
                Code::BadPackagePath
            );
        }
        for kind in [
            EntryType::Symlink,
            EntryType::Link,
            EntryType::Fifo,
            EntryType::Char,
        ] {
            assert_eq!(refusal(&[("p/lib.sno", kind, b"")]), Code::BadPackagePath);
        }
        let twice = [
            ("a", EntryType::Regular, &b"1"[..]),
            ("./a", EntryType::Regular, b"2"),
        ];
        assert_eq!(refusal(&twice), Code::BadPackagePath);
    }

    #[test]
    fn unpacking_is_bounded() {
        let zeros = vec![0; MAX_BYTES as usize];
        assert_eq!(
            refusal(&[("big", EntryType::Regular, &zeros)]),
            Code::TooLarge
        );
    }

    #[test]
    fn the_top_folder_is_optional() {
        let flat = archive_with(&[("./lib.sno", EntryType::Regular, b"x = 1")]);
        let contents = read(&flat, "flat").unwrap();
        assert_eq!(contents.get("lib.sno"), Some(&b"x = 1"[..]));
        assert_eq!(
            read(&write(&contents, "p-1.0.0").unwrap(), "nested").unwrap(),
            contents
        );
    }

    #[test]
    fn a_cut_archive_is_refused() {
        let whole = archive_with(&[("lib.sno", EntryType::Regular, b"x = 1")]);
        for length in 1..whole.len() {
            assert_eq!(
                read(&whole[..length], "cut").unwrap_err().code,
                Code::BadArchive
            );
        }
    }
}
