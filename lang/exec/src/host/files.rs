//! Files and folders by their paths, confined where there is a sandbox.

use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::Path;

use sno_platform::stdio::create_or_share;

use super::descriptor::Descriptor;
use super::refusal::{Answer, Refusal};
use crate::{Access, Failure, Job, PathError, Root, Sandbox};

pub(super) fn open(job: &Job, path: &str) -> Answer<File> {
    match &job.access {
        Access::Full => File::open(path).map_err(|error| Refusal::of_path(path, error.into(), job)),
        Access::Sandboxed(sandbox) => confined(job, sandbox, path, |root| root.open(path)),
    }
}

/// A sandbox searches all of the file for a key, and so reads it before the program sees any.
pub(super) fn open_whole(job: &Job, path: &str) -> Answer<Descriptor> {
    let Access::Sandboxed(sandbox) = &job.access else {
        return open(job, path).map(Descriptor::File);
    };
    let max_bytes = job.limits.read_bytes as u64;
    let (_, bytes) = confined(job, sandbox, path, |root| root.read(path, max_bytes))?;
    Ok(Descriptor::Screened(Cursor::new(bytes)))
}

pub(super) fn create(job: &Job, path: &str, appends: bool) -> Answer<File> {
    match &job.access {
        Access::Full => create_or_share(path, appends)
            .map_err(|error| Refusal::io(&format!("create {path}"), &error)),
        Access::Sandboxed(sandbox) if appends => {
            confined(job, sandbox, path, |root| root.append(path))
        }
        Access::Sandboxed(sandbox) => confined(job, sandbox, path, |root| root.create(path)),
    }
}

pub(super) fn exists(job: &Job, path: &str) -> Answer<bool> {
    match &job.access {
        Access::Full => Ok(Path::new(path).exists()),
        Access::Sandboxed(sandbox) => confined(job, sandbox, path, |root| root.exists(path)),
    }
}

/// The names in a folder, each followed by a zero byte.
pub(super) fn list(job: &Job, path: &str) -> Answer<String> {
    let names = match &job.access {
        Access::Full => fs::read_dir(path)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => Refusal::of_path(path, error.into(), job),
                _ => Refusal::io(&format!("open {path}"), &error),
            })?,
        Access::Sandboxed(sandbox) => confined(job, sandbox, path, |root| root.list(path))?,
    };
    let mut joined = String::new();
    for name in names {
        let Some(name) = name.to_str() else {
            let message = format!("A name in the folder {path} is not UTF-8 text");
            return Err(Refusal(Failure::NotUtf8, message));
        };
        joined.extend([name, "\0"]);
    }
    Ok(joined)
}

fn confined<T>(
    job: &Job,
    sandbox: &Sandbox,
    path: &str,
    open: impl FnOnce(&Root) -> Result<T, PathError>,
) -> Answer<T> {
    let Some(root) = &sandbox.root else {
        return Err(Refusal(
            Failure::PermissionDenied,
            format!(
                "Cannot open {path}: there is no project root. Set one with --root or SNO_PROJECT_ROOT"
            ),
        ));
    };
    open(root).map_err(|error| Refusal::of_path(path, error.problem, job))
}
