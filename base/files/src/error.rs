//! Why a path was refused.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use sno_diagnostics::Code;

use crate::Closed;

#[derive(Debug)]
pub struct PathError {
    /// The path as the caller wrote it.
    pub path: PathBuf,
    pub problem: PathProblem,
}

#[derive(Debug)]
pub enum PathProblem {
    Outside,
    Closed(Closed),
    NotFound,
    /// A folder, a FIFO, a device or a socket.
    NotAFile,
    TooLarge {
        max_bytes: u64,
    },
    Io(io::Error),
}

impl From<io::Error> for PathProblem {
    fn from(error: io::Error) -> PathProblem {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => PathProblem::NotFound,
            _ => PathProblem::Io(error),
        }
    }
}

impl From<Closed> for PathProblem {
    fn from(reason: Closed) -> PathProblem {
        PathProblem::Closed(reason)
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
    pub fn code(&self) -> Code {
        match self.problem {
            PathProblem::Outside => Code::PathOutsideRoot,
            PathProblem::Closed(_) => Code::PermissionDenied,
            PathProblem::NotFound => Code::NotFound,
            PathProblem::NotAFile => Code::NotAFile,
            PathProblem::TooLarge { .. } => Code::FileTooLarge,
            PathProblem::Io(_) => Code::IoError,
        }
    }

    pub fn hint(&self) -> &'static str {
        match self.problem {
            PathProblem::Outside => {
                "Give a path inside the project root. `..` and symbolic links may not lead out of it."
            }
            PathProblem::Closed(Closed::Home) => {
                "It holds the daemon's secrets. Name a file of the project."
            }
            PathProblem::Closed(_) => {
                "It may hold secrets. Do without it, or ask the user to add that setting to \
                 $SNO_HOME/config.toml and run `snod stop`."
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
            PathProblem::Closed(reason) => match reason.setting() {
                Some(setting) => write!(f, "{path} {reason}. Only {setting} opens it"),
                None => write!(f, "{path} {reason}"),
            },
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
