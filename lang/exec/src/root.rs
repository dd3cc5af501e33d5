//! Confinement of paths to one folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, os::fd::OwnedFd};

use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// As many symbolic links as Linux follows in one path.
const MAX_LINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4096;
/// Opens a folder only to pass through it, which on Linux needs no right to list it.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::DIRECTORY.union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::DIRECTORY;

/// A folder that paths cannot leave, by `..`, by being absolute, or through a symbolic link.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root(Arc<Path>);

#[derive(Debug)]
pub struct PathError {
    /// The path as the caller wrote it.
    pub path: PathBuf,
    pub problem: PathProblem,
}

#[derive(Debug)]
pub enum PathProblem {
    Outside,
    NotFound,
    /// A folder, a FIFO, a device or a socket.
    NotAFile,
    TooLarge {
        max_bytes: u64,
    },
    Io(io::Error),
}

impl Root {
    pub fn new(folder: impl AsRef<Path>) -> io::Result<Root> {
        let path = fs::canonicalize(folder)?;
        if !path.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Root(path.into()))
    }

    /// For a folder whose symbolic links are already resolved. Nothing is read.
    pub fn from_resolved(folder: &Path) -> Root {
        Root(folder.into())
    }

    /// The root that confines nothing. Reading through it still refuses all but regular files.
    pub fn whole_machine() -> Root {
        Root(Path::new("/").into())
    }

    /// The folder, with no symbolic link in its path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A resolved path as the project's owner would write it.
    pub fn relative<'a>(&self, resolved: &'a Path) -> &'a Path {
        resolved.strip_prefix(self.path()).unwrap_or(resolved)
    }

    /// The real path of a file or folder that exists inside the root.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf, PathError> {
        let path = path.as_ref();
        let resolved = self.locate(path)?;
        fs::symlink_metadata(&resolved).map_err(|error| PathError::new(path, error))?;
        Ok(resolved)
    }

    /// Where a path leads, whether or not anything is there. The answer for a path that leads
    /// outside is the same either way, so it tells nothing about other folders.
    pub fn locate(&self, path: impl AsRef<Path>) -> Result<PathBuf, PathError> {
        let path = path.as_ref();
        match follow(self.path(), path) {
            Ok(resolved) if resolved.starts_with(self.path()) => Ok(resolved),
            Ok(_) => Err(PathError::new(path, PathProblem::Outside)),
            Err(error) => Err(PathError::new(path, error)),
        }
    }

    /// The real path and the bytes of a regular file inside the root.
    pub fn read(
        &self,
        path: impl AsRef<Path>,
        max_bytes: u64,
    ) -> Result<(PathBuf, Vec<u8>), PathError> {
        let path = path.as_ref();
        let resolved = self.locate(path)?;
        let file = self.open_resolved(&resolved, OFlags::RDONLY);
        match file.and_then(|file| read_bounded(file, max_bytes)) {
            Ok(bytes) => Ok((resolved, bytes)),
            Err(problem) => Err(PathError::new(path, problem)),
        }
    }

    /// Opens a regular file at a path that [`Root::locate`] gave. No link is followed, so one that
    /// has appeared since cannot lead outside.
    pub(crate) fn open_resolved(&self, path: &Path, access: OFlags) -> Result<File, PathProblem> {
        // Merely opening a device or a FIFO can have effects.
        if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(PathProblem::NotAFile);
        }
        let mut names = self.relative(path).iter();
        let name = names.next_back().ok_or(PathProblem::NotAFile)?;
        let guarded = OFlags::CLOEXEC | OFlags::NOFOLLOW;
        let as_folder = guarded | PASS_THROUGH;
        let as_file = guarded | access | OFlags::NONBLOCK | OFlags::NOCTTY;
        let open = || -> rustix::io::Result<OwnedFd> {
            let mut folder = rustix::fs::open(self.path(), as_folder, Mode::empty())?;
            for name in names {
                folder = rustix::fs::openat(&folder, name, as_folder, Mode::empty())?;
            }
            rustix::fs::openat(&folder, name, as_file, Mode::from_raw_mode(0o666))
        };
        let file = File::from(open().map_err(io::Error::from)?);
        if !file.metadata()?.is_file() {
            return Err(PathProblem::NotAFile);
        }
        Ok(file)
    }
}

/// Reads a whole file, refusing a large one before reading any of it.
pub(crate) fn read_bounded(file: File, max_bytes: u64) -> Result<Vec<u8>, PathProblem> {
    let size = file.metadata()?.len();
    if size <= max_bytes {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(max_bytes.saturating_add(1))
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 <= max_bytes {
            return Ok(bytes);
        }
    }
    Err(PathProblem::TooLarge { max_bytes })
}

/// Resolves `..` and symbolic links as the system would, and takes missing parts as written.
fn follow(start: &Path, path: &Path) -> io::Result<PathBuf> {
    fn push_parts(pending: &mut Vec<OsString>, path: &Path) {
        let parts = path.components().filter(|part| *part != Component::CurDir);
        pending.extend(parts.rev().map(|part| part.as_os_str().to_owned()));
    }
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.len() > MAX_PATH_BYTES || bytes.contains(&0) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    let mut resolved = start.to_owned();
    let mut pending = Vec::new();
    let mut links = 0;
    push_parts(&mut pending, path);
    while let Some(part) = pending.pop() {
        if part == ".." {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if let Ok(target) = fs::read_link(&resolved) {
            links += 1;
            if links > MAX_LINKS {
                return Err(rustix::io::Errno::LOOP.into());
            }
            resolved.pop();
            push_parts(&mut pending, &target);
        }
    }
    Ok(resolved)
}

impl From<io::Error> for PathProblem {
    fn from(error: io::Error) -> PathProblem {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => PathProblem::NotFound,
            _ => PathProblem::Io(error),
        }
    }
}

impl PathError {
    pub fn new(path: &Path, problem: impl Into<PathProblem>) -> PathError {
        PathError {
            path: path.to_owned(),
            problem: problem.into(),
        }
    }

    /// The error code that a tool gives.
    pub fn code(&self) -> &'static str {
        match self.problem {
            PathProblem::Outside => "path_outside_root",
            PathProblem::NotFound => "not_found",
            PathProblem::NotAFile => "not_a_file",
            PathProblem::TooLarge { .. } => "file_too_large",
            PathProblem::Io(_) => "io_error",
        }
    }

    pub fn hint(&self) -> &'static str {
        match self.problem {
            PathProblem::Outside => {
                "Give a path inside the project root. `..` and symbolic links may not lead out of it."
            }
            PathProblem::NotFound => "Check the spelling. Paths start at the project root.",
            PathProblem::NotAFile => "Name a regular file, not a folder, a FIFO or a device.",
            PathProblem::TooLarge { .. } => "Split the file into smaller ones.",
            PathProblem::Io(_) => "Check the path and the file's permissions.",
        }
    }
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.to_string_lossy();
        let path = &path[..path.floor_char_boundary(300)];
        match &self.problem {
            PathProblem::Outside => write!(f, "{path} is outside the project root"),
            PathProblem::NotFound => write!(f, "{path} does not exist"),
            PathProblem::NotAFile => write!(f, "{path} is not a regular file"),
            PathProblem::TooLarge { max_bytes } => {
                write!(f, "{path} is larger than the limit of {max_bytes} bytes")
            }
            PathProblem::Io(error) => write!(f, "Cannot open {path}: {error}"),
        }
    }
}

impl std::error::Error for PathError {}

// A root travels as an `OsStr`, because serde refuses a `Path` that is not UTF-8.
impl Serialize for Root {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_os_str().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Root {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Root, D::Error> {
        OsString::deserialize(deserializer).map(|path| Root(PathBuf::from(path).into()))
    }
}
