//! Compiled files under `$SNO_HOME/artifacts`.
//!
//! A file is named by its own hash, so one that was changed is never handed out. A link beside it,
//! named by a hash of the sources, the recipe and this executable, finds it again.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use sno_platform::fs::symlink;
use sno_syntax::{Code, Report};
use sno_web::sha256;

use crate::loader::hash_parts;
use crate::{Program, Toolchain};

const FOLDER: &str = "artifacts";
const MAX_BYTES: u64 = 256 << 20;
/// What each file and link counts as at least, which bounds their number.
const ENTRY_BYTES: u64 = 32 << 10;
const BYTES_BETWEEN_TRIMS: u64 = MAX_BYTES / 4;
/// The hexadecimal digits of a hash that make a name.
const NAME_LENGTH: usize = 32;

/// A file that exists, with these contents.
#[derive(Clone, Debug)]
pub struct Stored {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub sha256: String,
    pub was_cached: bool,
}

#[derive(Default)]
pub(crate) struct ArtifactStore {
    build: OnceLock<Option<blake3::Hash>>,
    written_bytes: AtomicU64,
}

impl Toolchain {
    /// The file that `build` makes of this program. `recipe` names all else that it depends on.
    pub fn artifact(
        &self,
        program: &Program,
        recipe: &str,
        ending: &str,
        build: impl FnOnce() -> Result<Vec<u8>, Vec<Report>>,
    ) -> Result<Stored, Vec<Report>> {
        if !program.is_valid() {
            return Err(program.error_reports());
        }
        let link = self.link(program, &format!("{recipe} {ending}"));
        if let Some(found) = link.as_deref().and_then(follow) {
            return Ok(found);
        }
        let stored = self.store_artifact(build()?, ending);
        let stored = stored.map_err(|error| vec![*error])?;
        if let Some((link, name)) = link.zip(stored.path.file_name())
            && symlink(name, &link).is_err()
        {
            // Without the link the file is only made again.
            fs::remove_file(&link)
                .and_then(|()| symlink(name, link))
                .ok();
        }
        Ok(stored)
    }

    /// Keeps a file that was made some other way. One with no `ending` is executable.
    pub fn store_artifact(&self, bytes: Vec<u8>, ending: &str) -> Result<Stored, Box<Report>> {
        let (home, sha256) = (&self.settings.home, sha256(&bytes));
        let name = Path::new(&sha256[..NAME_LENGTH]).with_extension(ending);
        let path = home.join(FOLDER).join(name);
        let counted = 2 * ENTRY_BYTES + bytes.len() as u64;
        let before = (self.stored.written_bytes).fetch_add(counted, Ordering::Relaxed);
        if before == 0 || before / BYTES_BETWEEN_TRIMS != (before + counted) / BYTES_BETWEEN_TRIMS {
            trim(&home.join(FOLDER), MAX_BYTES - BYTES_BETWEEN_TRIMS);
        }
        let mode = if ending.is_empty() { 0o755 } else { 0o644 };
        let write = || sno_files::replace_entry(&path, &bytes, mode);
        let written = write().or_else(|_| home.create_dir(FOLDER).and_then(|_| write()));
        written.map_err(|error: io::Error| {
            Report::error(
                Code::IoError,
                format!("Cannot write {}: {error}", path.display()),
                "Make room on that disk, or set SNO_HOME to a folder that can be written to.",
            )
        })?;
        Ok(Stored {
            path,
            bytes,
            sha256,
            was_cached: false,
        })
    }

    fn link(&self, program: &Program, recipe: &str) -> Option<PathBuf> {
        let build = (self.stored.build).get_or_init(|| crate::code_store::this_build().ok());
        let files = program.sources.files();
        let files: Vec<_> = files
            .map(|(_, file)| (file.origin.to_string(), file.text()))
            .collect();
        let mut parts = vec![build.as_ref()?.as_bytes(), recipe.as_bytes()];
        parts.extend(
            files
                .iter()
                .flat_map(|(name, text)| [name.as_bytes(), text.as_bytes()]),
        );
        let name = format!("{}.link", &hash_parts(&parts).to_hex()[..NAME_LENGTH]);
        Some(self.settings.home.join(FOLDER).join(name))
    }
}

fn follow(link: &Path) -> Option<Stored> {
    let path = link.with_file_name(link.read_link().ok()?.file_name()?);
    let bytes = fs::read(&path).ok()?;
    let sha256 = sha256(&bytes);
    (path.file_stem()? == &sha256[..NAME_LENGTH]).then_some(Stored {
        path,
        bytes,
        sha256,
        was_cached: true,
    })
}

/// Keeps the newest files that fit.
fn trim(folder: &Path, max_bytes: u64) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let described = entries.filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    });
    let mut files: Vec<_> = described.collect();
    files.sort_unstable_by_key(|(modified, ..)| *modified);
    let mut kept = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        kept += ENTRY_BYTES + bytes;
        if kept > max_bytes {
            fs::remove_file(path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn the_oldest_files_leave_first() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [3, 1, 4, 2].map(|age| {
            let path = folder.path().join(age.to_string());
            let file = fs::File::create(&path).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(10 - age))
                .unwrap();
            path
        });
        trim(folder.path(), 2 * ENTRY_BYTES);
        assert_eq!(paths.map(|path| path.exists()), [false, true, false, true]);
    }
}
