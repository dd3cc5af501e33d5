//! Why a host call did not happen, and the permissions that it needs.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::{Access, Failure, Grant, Job, PathError, PathProblem};

/// A failure, with words for the program's author.
pub(super) struct Refusal(pub Failure, pub String);

pub(super) type Answer<T = i64> = Result<T, Refusal>;

/// An error whose cause its kind does not tell.
#[derive(Debug)]
struct Caused(Failure, io::Error);

impl fmt::Display for Caused {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.1.fmt(out)
    }
}

impl std::error::Error for Caused {}

pub(super) fn caused_by(failure: Failure, error: io::Error) -> io::Error {
    io::Error::other(Caused(failure, error))
}

/// `failure_of_status` in the library does the same for an executable.
pub(super) fn failure_of(error: &io::Error) -> Failure {
    // The same on every Unix, and without an `ErrorKind`.
    const TOO_MANY_OPEN_FILES: [i32; 2] = [23, 24];
    if let Some(Caused(failure, _)) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
        return *failure;
    }
    if error
        .raw_os_error()
        .is_some_and(|it| TOO_MANY_OPEN_FILES.contains(&it))
    {
        return Failure::TooManyDescriptors;
    }
    match error.kind() {
        ErrorKind::NotFound => Failure::NoSuchFile,
        ErrorKind::IsADirectory => Failure::IsAFolder,
        ErrorKind::NotADirectory => Failure::NotAFolder,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Failure::FileForbidden,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Failure::StorageFull,
        ErrorKind::AddrInUse => Failure::AddressInUse,
        ErrorKind::AddrNotAvailable => Failure::AddressNotLocal,
        ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable => Failure::HostUnreachable,
        ErrorKind::ConnectionRefused => Failure::ConnectionRefused,
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe | ErrorKind::NotConnected => {
            Failure::ConnectionLost
        }
        ErrorKind::TimedOut => Failure::TimedOut,
        _ => Failure::IoError,
    }
}

impl Refusal {
    /// The bare reason, to which the library adds what was being done.
    pub fn reason(error: io::Error) -> Refusal {
        Refusal(failure_of(&error), error.to_string())
    }

    pub fn io(action: &str, error: &io::Error) -> Refusal {
        Refusal::of_action(failure_of(error), action, error)
    }

    pub fn of_action(failure: Failure, action: &str, error: &io::Error) -> Refusal {
        Refusal(failure, format!("Cannot {action}: {error}"))
    }

    pub fn of_path(path: &str, problem: PathProblem, job: &Job) -> Refusal {
        let error = PathError::new(Path::new(path), problem);
        match (&error.problem, &job.access) {
            (PathProblem::NotFound, _) => Refusal(Failure::NoSuchFile, error.to_string()),
            (PathProblem::Io(cause), _) => Refusal(failure_of(cause), error.to_string()),
            (_, Access::Full) => Refusal(Failure::IoError, error.to_string()),
            (PathProblem::Outside, _) => Refusal(
                Failure::PermissionDenied,
                format!("{error}, and no `[sandbox] allow` setting reaches beyond it"),
            ),
            (PathProblem::Closed(reason), _) if reason.setting().is_some() => {
                Refusal(Failure::ClosedFile, error.to_string())
            }
            _ => Refusal(Failure::PermissionDenied, error.to_string()),
        }
    }
}

pub(super) fn require(job: &Job, grant: Grant, action: &str) -> Answer<()> {
    match &job.access {
        Access::Sandboxed(sandbox) if !sandbox.grants.contains(&grant) => Err(Refusal(
            Failure::NotGranted,
            format!(
                "{action} is not allowed: `[sandbox] allow` in config.toml does not list \"{}\"",
                grant.name()
            ),
        )),
        _ => Ok(()),
    }
}
