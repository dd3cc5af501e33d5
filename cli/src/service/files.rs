//! Changing files that belong to the user or to another program.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::{Error, Result};
use crate::draft::Draft;

const MAX_BYTES: u64 = 16 << 20;

/// As many symlinks as Linux follows.
const MAX_LINKS: usize = 40;

/// The text of a file, or `None` if there is none.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::io("read", path, error)),
        Ok(found) if !found.is_file() || found.len() > MAX_BYTES => {
            let cause = format!("it is not a regular file of up to {} MiB", MAX_BYTES >> 20);
            return Err(Error::io("read", path, cause));
        }
        Ok(_) => {}
    }
    let bytes = fs::read(path).map_err(|error| Error::io("read", path, error))?;
    // UTF-16 without a byte order mark is valid UTF-8, with a NUL after each letter.
    let text = String::from_utf8(bytes).ok();
    text.filter(|text| !text.contains('\0'))
        .map(Some)
        .ok_or_else(|| {
            Error::new(
                "bad_file",
                format!("{} is not UTF-8", path.display()),
                "Save it in that encoding, and try again.",
            )
        })
}

/// What a file holds, and what it should hold.
pub struct Change {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: String,
}

impl Change {
    /// Makes the change, or with `dry_run` shows it, and says what was done.
    pub fn apply(&self, dry_run: bool) -> Result<()> {
        let name = self.path.display().to_string();
        let old = self.old.as_deref().unwrap_or_default();
        if old == self.new {
            println!("{name} is up to date");
        } else if dry_run {
            let diff = similar::TextDiff::from_lines(old, self.new.as_str());
            print!("{}", diff.unified_diff().header(&name, &name));
        } else {
            let written = self.write();
            match written.map_err(|error| Error::io("write", &self.path, error))? {
                Some(backup) => println!("Updated {name} (backup: {})", backup.display()),
                None => println!("Wrote {name}"),
            }
        }
        Ok(())
    }

    /// Gives the path of the backup, if there was a file to back up.
    fn write(&self) -> io::Result<Option<PathBuf>> {
        let target = follow_links(&self.path);
        let Some(old) = &self.old else {
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            Draft::new(&target, self.new.as_bytes(), 0o644)?.commit()?;
            return Ok(None);
        };
        // A rename would get past the permissions of a file that was made read-only on purpose.
        let like = File::options().append(true).open(&target)?.metadata()?;
        let backup = backup_path(&self.path, old);
        Draft::like(&backup, old.as_bytes(), &like)?.commit()?;
        Draft::like(&target, self.new.as_bytes(), &like)?.commit()?;
        Ok(Some(backup))
    }
}

/// `FILE.bak`, `FILE.bak.1` and so on: the first that is free or already holds this text.
fn backup_path(path: &Path, text: &str) -> PathBuf {
    let mut backup = path.with_added_extension("bak");
    for number in 1_u64.. {
        let is_free = backup.symlink_metadata().is_err();
        if is_free || matches!(read(&backup), Ok(Some(held)) if held == text) {
            break;
        }
        backup = path.with_added_extension(format!("bak.{number}"));
    }
    backup
}

/// Settings are often links into a repository of dot files, and must stay so.
fn follow_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}
