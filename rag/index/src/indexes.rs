//! The folders in which projects' indexes are stored: naming, listing and thinning them.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use serde::Serialize;
use sno_config::Home;

use crate::chunk::outline;
use crate::digest;
use crate::store::{FORMAT, INDEX_FILE, format_of};

const INDEXES: &str = "rag-index";
const NAME_BYTES: usize = 40;
/// Agents work in short-lived checkouts, each of which would leave its index behind.
const INDEXES_KEPT: usize = 64;

/// The folder of a project's index, from `SNO_HOME`.
pub fn project_folder(root: &Path) -> PathBuf {
    let name = outline::slug(&root.file_name().unwrap_or_default().to_string_lossy());
    let name = &name[..name.floor_char_boundary(NAME_BYTES)];
    let hash = digest(&[root.as_os_str().as_encoded_bytes()]);
    Path::new(INDEXES).join(format!("{name}-{hash:016x}"))
}

/// Makes one project's folder. A failure shows when its store is opened.
pub fn make_folder(folder: &Path) {
    if let Some(all) = folder.parent().filter(|_| !folder.exists()) {
        remove_oldest(all, INDEXES_KEPT - 1);
    }
    Home::at(folder).create_dir("").ok();
}

/// A process that still has such an index in memory saves it again at its next change.
fn remove_oldest(all: &Path, kept: usize) {
    let mut folders: Vec<PathBuf> = folders_in(all).collect();
    folders.sort_by_cached_key(|folder| folder.metadata().and_then(|found| found.modified()).ok());
    for folder in folders.iter().rev().skip(kept) {
        let format = read_only(folder).and_then(|connection| format_of(&connection).ok());
        if format.is_none_or(|format| format <= FORMAT) {
            fs::remove_dir_all(folder).ok();
        }
    }
}

fn folders_in(all: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(all).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn read_only(folder: &Path) -> Option<Connection> {
    Connection::open_with_flags(folder.join(INDEX_FILE), OpenFlags::SQLITE_OPEN_READ_ONLY).ok()
}

/// A project's index, as `sno rag status` lists it.
#[derive(Debug, Serialize)]
pub struct StoredIndex {
    pub folder: String,
    pub root: String,
    pub files: u32,
    pub chunks: u32,
    pub bytes: u64,
}

/// Those that cannot be read are left out: their next search rebuilds them.
pub fn stored_indexes(home: &Home) -> Vec<StoredIndex> {
    let describe = |folder: PathBuf| {
        let path = folder.join(INDEX_FILE);
        let connection = read_only(&folder)?;
        let totals = "SELECT (SELECT subject FROM about), count(*), coalesce(sum(chunk_count), 0) FROM files";
        let (root, files, chunks) = connection
            .query_row(totals, [], |row| row.try_into())
            .ok()?;
        Some(StoredIndex {
            folder: folder.display().to_string(),
            bytes: path.metadata().ok()?.len(),
            root,
            files,
            chunks,
        })
    };
    let mut indexes: Vec<_> = folders_in(&home.join(INDEXES))
        .filter_map(describe)
        .collect();
    indexes.sort_by(|a, b| a.root.cmp(&b.root));
    indexes
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn a_new_index_pushes_out_the_oldest_but_none_of_a_newer_format() {
        let all = tempfile::tempdir().unwrap();
        let folder = |number: usize| all.path().join(number.to_string());
        for number in 0..INDEXES_KEPT + 3 {
            make_folder(&folder(number));
            let connection = Connection::open(folder(number).join(INDEX_FILE)).unwrap();
            let format = FORMAT + u32::from(number == 0);
            connection
                .execute_batch("PRAGMA synchronous = OFF")
                .unwrap();
            connection
                .pragma_update(None, "user_version", format)
                .unwrap();
            let written = UNIX_EPOCH + Duration::from_secs(number as u64);
            fs::File::open(folder(number))
                .unwrap()
                .set_modified(written)
                .unwrap();
        }
        let gone = (0..INDEXES_KEPT + 3).filter(|number| !folder(*number).exists());
        assert_eq!(Vec::from_iter(gone), [1, 2]);
    }
}
