//! Replacing a file's contents and nothing else about it.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sno_platform::fs::{self as platform, copy_attributes, set_file_mode};
use tempfile::{Builder, NamedTempFile};

use crate::root::MAX_LINKS;

/// How the name of all that is half made starts. It may be removed once its writer has gone.
pub const DRAFT_PREFIX: &str = ".sno-draft-";
const PRIVATE: u32 = 0o600;
const RUNS: u32 = 0o111;

/// Makes `path` hold `bytes`. A new file gets `mode`, less the umask.
///
/// An old one keeps its owner, mode, ACL and other extended attributes, and its symbolic and hard
/// links. It only becomes executable if `mode` is. After a failure it is as it was.
pub fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    replace_checked(path, bytes, mode, None)
}

/// As [`replace`], for a file that must still hold `old`.
pub fn replace_if_unchanged(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    replace_checked(path, new, PRIVATE, Some(old))
}

/// For a file of our own that can be made again: puts a new one at `path` in one step.
///
/// Nothing of the old one is kept, a symbolic link is replaced and not followed, and the disk is
/// not waited for.
pub fn replace_entry(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut draft = empty_draft(path, mode)?;
    draft.as_file_mut().write_all(bytes)?;
    // It is closed first, since a program that is open for writing cannot be run.
    Ok(draft.into_temp_path().persist(path)?)
}

/// Makes a file that nobody can see half written. Fails with `AlreadyExists` if the name is taken.
pub fn create_whole(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut draft = empty_draft(path, mode)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    Ok(())
}

/// Writes a file that nobody may read who may not read `original`.
pub fn write_backup(original: &Path, backup: &Path, bytes: &[u8]) -> io::Result<()> {
    let original = File::open(original)?;
    let draft = draft_for(backup, bytes, PRIVATE)?;
    let mode = platform::mode(&original.metadata()?);
    if copy_attributes(&original, draft.as_file(), mode).is_err() {
        set_file_mode(draft.as_file(), PRIVATE)?;
    }
    commit(draft, backup)
}

/// Makes the names in a folder outlast a power cut, where the file system can.
pub fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|file| file.sync_all()).ok();
}

/// A rename would get past the permissions of a file that was protected on purpose.
pub fn require_writable(path: &Path) -> io::Result<()> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    platform::check_effective_write_access(path)
}

fn replace_checked(path: &Path, bytes: &[u8], mode: u32, old: Option<&[u8]>) -> io::Result<()> {
    let found = match path.metadata() {
        Ok(found) if found.is_file() => found,
        // A device or a pipe, such as /dev/stdout, has no contents to lose.
        Ok(_) => return fs::write(path, bytes),
        Err(error) if error.kind() == io::ErrorKind::NotFound && old.is_none() => {
            let target = follow_links(path);
            return commit(draft_for(&target, bytes, mode)?, &target);
        }
        Err(error) => return Err(error),
    };
    require_writable(path)?;
    let target = follow_links(path);
    let mut kept_mode = platform::mode(&found);
    if mode & RUNS != 0 && kept_mode & RUNS == 0 {
        // Whoever may read it may run it.
        kept_mode |= (kept_mode >> 2) & RUNS;
    }
    let successor = successor(&target, &found, bytes, kept_mode)?;
    if let Some(old) = old
        && fs::read(&target)? != old
    {
        return Err(io::Error::other("something else changed it meanwhile"));
    }
    match successor {
        Some(draft) => commit(draft, &target),
        None => overwrite(&target, bytes, kept_mode),
    }
}

/// A new file that can take the old one's place in one step. There is none if the old one has
/// other names, or an owner or attribute that this user cannot give, or its folder is read-only.
fn successor(
    target: &Path,
    found: &Metadata,
    bytes: &[u8],
    mode: u32,
) -> io::Result<Option<NamedTempFile>> {
    if platform::has_other_names(found) {
        return Ok(None);
    }
    let old = File::open(target)?;
    match draft_for(target, bytes, PRIVATE) {
        Ok(draft) if copy_attributes(&old, draft.as_file(), mode).is_ok() => Ok(Some(draft)),
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied => Err(error),
        _ => Ok(None),
    }
}

/// Writes into the file itself. That takes several steps, so a copy of the old contents is on the
/// disk until they are over.
fn overwrite(target: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let file = File::options().write(true).open(target)?;
    let old = fs::read(target)?;
    let copy = safety_copy(target, &old)?;
    let fill = |bytes: &[u8]| {
        platform::write_at_start(&file, bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    let written = fill(bytes).and_then(|()| {
        if platform::mode(&file.metadata()?) & RUNS != mode & RUNS {
            set_file_mode(&file, mode)?;
        }
        Ok(())
    });
    let Err(error) = written else {
        return Ok(());
    };
    if fill(&old).is_ok() || fs::read(target).is_ok_and(|left| left == old) {
        return Err(error);
    }
    let (_, kept) = copy.keep()?;
    let text = format!("{error}. Its earlier contents are in {}", kept.display());
    Err(io::Error::new(error.kind(), text))
}

/// `NAME.XXXXXX.bak`, beside the file if that can be.
fn safety_copy(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let prefix = format!("{}.", &name[..name.floor_char_boundary(200)]);
    let mut builder = Builder::new();
    builder.prefix(&prefix).suffix(".bak");
    let mut copy = match builder.tempfile_in(folder_of(target)) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => builder.tempfile()?,
        made => made?,
    };
    copy.as_file_mut().write_all(bytes)?;
    copy.as_file().sync_all()?;
    sync_folder(folder_of(copy.path()));
    Ok(copy)
}

/// The new contents, beside the file. They are removed unless they are committed.
fn draft_for(target: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut draft = empty_draft(target, mode).map_err(|error| error.kind())?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(draft)
}

fn empty_draft(target: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let create = |path: &Path| platform::create_new(path, mode);
    Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder_of(target), create)
}

fn commit(draft: NamedTempFile, target: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    sync_folder(folder_of(target));
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|folder| *folder != "");
    folder.unwrap_or(Path::new("."))
}

/// Where a chain of symbolic links ends, whether or not a file is there.
pub fn follow_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(folder_of(path).join(path.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}
