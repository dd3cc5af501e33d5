//! Changing files that belong to the user or to another program.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use sno_config::Home;
use sno_syntax::Code;

use super::{Error, Result, io_error};

const MAX_BYTES: u64 = 16 << 20;

/// The text of a file, or `None` if there is none.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(io_error("read", path, error)),
        Ok(found) if !found.is_file() || found.len() > MAX_BYTES => {
            let cause = format!("it is not a regular file of up to {} MiB", MAX_BYTES >> 20);
            return Err(io_error("read", path, cause));
        }
        Ok(_) => {}
    }
    let bytes = fs::read(path).map_err(|error| io_error("read", path, error))?;
    // UTF-16 without a byte order mark is valid UTF-8, with a NUL after each letter.
    let text = String::from_utf8(bytes).ok();
    text.filter(|text| !text.contains('\0'))
        .map(Some)
        .ok_or_else(|| {
            Error::new(
                Code::BadFile,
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
    pub fn apply(&self, home: &Home, dry_run: bool) -> Result<()> {
        let name = self.path.display().to_string();
        let old = self.old.as_deref().unwrap_or_default();
        if old == self.new {
            println!("{name} is up to date");
        } else if dry_run {
            let diff = similar::TextDiff::from_lines(old, self.new.as_str());
            print!("{}", diff.unified_diff().header(&name, &name));
        } else {
            let written = self.write(home);
            match written.map_err(|error| io_error("write", &self.path, error))? {
                Some(backup) => println!("Updated {name} (backup: {})", backup.display()),
                None => println!("Wrote {name}"),
            }
        }
        Ok(())
    }

    /// Gives the path of the backup, if there was a file to back up.
    fn write(&self, home: &Home) -> io::Result<Option<PathBuf>> {
        let Some(old) = &self.old else {
            let target = sno_files::follow_links(&self.path);
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            sno_files::replace(&target, self.new.as_bytes(), 0o644)?;
            return Ok(None);
        };
        // A file that cannot be changed needs no backup.
        sno_files::require_writable(&self.path)?;
        let backup = backup_path(&self.backup_place(home)?, old);
        sno_files::write_backup(&self.path, &backup, old.as_bytes())?;
        sno_files::replace_if_unchanged(&self.path, old.as_bytes(), self.new.as_bytes())?;
        Ok(Some(backup))
    }

    /// A client's settings hold keys. Git may ignore them, but would not ignore a copy beside them.
    fn backup_place(&self, home: &Home) -> io::Result<PathBuf> {
        let folder = self.path.parent().unwrap_or(&self.path).canonicalize()?;
        if sno_files::repository_of(&folder).is_none() {
            return Ok(self.path.clone());
        }
        let mirrored = Path::new("backups").join(folder.strip_prefix("/").unwrap_or(&folder));
        Ok(home
            .create_dir(mirrored)?
            .join(self.path.file_name().unwrap_or_default()))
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
