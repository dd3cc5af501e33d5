//! Why a host call did not happen, and the permissions that it needs.

use std::io;
use std::path::Path;

use crate::{Access, Failure, Grant, Job, PathError, PathProblem};

/// A failure, with words for the program's author.
pub(super) struct Refusal(pub Failure, pub String);

pub(super) type Answer<T = i64> = Result<T, Refusal>;

impl Refusal {
    pub fn new(message: impl ToString) -> Refusal {
        Refusal(Failure::IoError, message.to_string())
    }

    pub fn io(action: &str, error: &io::Error) -> Refusal {
        Refusal::of_action(Failure::IoError, action, error)
    }

    pub fn of_action(failure: Failure, action: &str, error: &io::Error) -> Refusal {
        Refusal(failure, format!("Cannot {action}: {error}"))
    }

    pub fn of_path(path: &str, problem: PathProblem, job: &Job) -> Refusal {
        let error = PathError::new(Path::new(path), problem);
        match (&error.problem, &job.access) {
            (PathProblem::NotFound | PathProblem::Io(_), _) | (_, Access::Full) => {
                Refusal::new(error)
            }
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
