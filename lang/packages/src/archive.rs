//! A package as one file: a gzipped tar, and its SHA-256 checksum.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sno_syntax::Code;
use sno_web::archive::{self, Kind, Limits, Unpacker};
use sno_web::{is_same_checksum, sha256};

use crate::contents::{self, Contents};
use crate::selection::{Omission, Purpose};
use crate::{Error, Package, Result, Store, disk, verify};

/// Leaves room for the headers of the most files that a package may hold.
pub(crate) const MAX_BYTES: u64 = contents::MAX_BYTES + (4 << 20);
const LIMITS: Limits = Limits {
    unpacked_bytes: MAX_BYTES,
    header_bytes: MAX_BYTES,
};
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
    let mut unpacker = Unpacker::new(bytes, LIMITS);
    let Ok(mut entries) = unpacker.entries() else {
        return false;
    };
    matches!(entries.next(), Some(Ok(first)) if first.modified == Some(FILE_TIME))
}

pub(crate) fn checksum_path(archive: &Path) -> PathBuf {
    archive.with_added_extension("sha256")
}

/// `expected` is a checksum, or a line of `sha256sum` that starts with one.
pub(crate) fn check_sum(bytes: &[u8], expected: &str, label: &str) -> Result<()> {
    let expected = expected.split_whitespace().next().unwrap_or_default();
    let found = sha256(bytes);
    if is_same_checksum(&found, expected) {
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
    let files = contents
        .files()
        .map(|(path, bytes)| (format!("{top}/{path}"), bytes));
    archive::pack(files, FILE_TIME)
}

pub(crate) fn read(bytes: &[u8], label: &str) -> Result<Contents> {
    let entries = unpack(bytes).map_err(|cause| match cause {
        archive::Error::TooLarge => disk::too_large(&format!("Unpacked, {label}"), MAX_BYTES),
        cause => Error::new(
            Code::BadArchive,
            format!(
                "{label} is not a whole .tar.gz archive: {}",
                cause.to_string().escape_debug()
            ),
            "Give a package's folder, or an archive that `sno pkg pack` made.",
        ),
    })?;
    let mut contents = Contents::default();
    for (path, kind, bytes) in entries {
        match kind {
            Kind::File => contents.insert(&path, bytes)?,
            Kind::Structure => {}
            Kind::Special => return Err(contents::not_a_file(&path)),
        }
    }
    Ok(contents.without_top_folder())
}

/// Reads to the end first, so that damage is reported as such and not as a strange entry.
fn unpack(bytes: &[u8]) -> std::result::Result<Vec<(PathBuf, Kind, Vec<u8>)>, archive::Error> {
    let mut unpacker = Unpacker::new(bytes, LIMITS);
    let mut entries = Vec::new();
    for entry in unpacker.entries()? {
        let mut entry = entry?;
        let mut data = Vec::new();
        if entry.kind == Kind::File {
            entry.read_to_end(&mut data)?;
        }
        entries.push((entry.path, entry.kind, data));
    }
    unpacker.finish()?;
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::write::GzEncoder;
    use tar::EntryType;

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
