//! Which files and tests a run takes.

use std::io;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use sno_files::Walk;
use sno_syntax::{Code, Report};

use super::TestFile;
use crate::{Closed, PathProblem, Root, Subject, path_report};

const MAX_FILES: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 256 << 20;

/// A substring or a glob, tried on a test's name and on its file's path.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Filter {
    /// Text that is not a valid glob is still a substring. The empty filter admits everything.
    pub fn new(text: &str) -> Filter {
        let glob = if text.len() <= 256 {
            Glob::new(text).ok()
        } else {
            None
        };
        Filter {
            text: text.to_owned(),
            glob: glob.map(|glob| glob.compile_matcher()),
        }
    }

    pub fn admits(&self, name: &str) -> bool {
        name.contains(&self.text) || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }

    pub fn admits_file(&self, path: &str) -> bool {
        let as_path = Path::new(path);
        let short_names = [as_path.file_name(), as_path.file_stem()];
        let mut short_names = short_names.into_iter().flatten();
        self.admits(path) || short_names.any(|name| self.admits(&name.to_string_lossy()))
    }
}

/// Reads the file at `start`, or those with this extension in the folder at `start`, in order of
/// path. What [`Walk::project`] leaves out is not read. Files are named from `base`.
pub fn find_files(
    root: &Root,
    start: &Path,
    extension: &str,
    base: &Path,
) -> Result<Vec<TestFile>, Box<Report>> {
    let refuse = |error| Box::new(path_report(&error));
    let name = |path: &Path| {
        path.strip_prefix(base)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    let Some(resolved) = root.folder(start) else {
        let subject = Subject::read(root, start).map_err(refuse)?;
        return Ok(vec![TestFile {
            name: name(subject.path.as_deref().unwrap_or(start)),
            subject: Ok(subject),
        }]);
    };
    let mut files = Vec::new();
    let mut total_bytes = 0;
    for path in walk(root, &resolved, extension).files {
        sno_budget::check_now();
        let subject = Subject::read(root, root.relative(&path));
        // Not even the names of these are shown. Any other refusal fails as a test.
        if let Err(error) = &subject
            && let PathProblem::Closed(Closed::Home | Closed::Hidden(_)) = error.problem
        {
            continue;
        }
        total_bytes += subject.as_ref().map_or(0, |subject| subject.bytes.len());
        if files.len() == MAX_FILES || total_bytes > MAX_TOTAL_BYTES {
            let message = format!(
                "The folder holds more than {MAX_FILES} .{extension} files or {} MiB of them",
                MAX_TOTAL_BYTES >> 20
            );
            let hint = "Give one of the folders inside it at a time.";
            return Err(Report::error(Code::TooComplex, message, hint).into());
        }
        files.push(TestFile {
            name: name(&path),
            subject: subject.map_err(|error| path_report(&error)),
        });
    }
    if files.is_empty() {
        // A closed folder is refused alike whether or not it exists.
        root.locate(start).map_err(refuse)?;
    }
    Ok(files)
}

/// The first folder below a real path that cannot be listed, as a file that cannot be read.
pub fn unlisted_folder(
    root: &Root,
    folder: &Path,
    name: impl Fn(&Path) -> String,
) -> Option<TestFile> {
    let (path, error) = walk(root, folder, "sno").unlisted?;
    let name = name(&path);
    let message = format!("Cannot list the folder {name}: {error}");
    let hint = "Its files were not checked. Make it readable, or add it to .gitignore.";
    Some(TestFile {
        name,
        subject: Err(Report::error(Code::IoError, message, hint)),
    })
}

struct Walked {
    /// Regular files only: no link is followed.
    files: Vec<PathBuf>,
    unlisted: Option<(PathBuf, io::Error)>,
}

/// What a walk of the whole project finds in `folder`. One that it would leave out altogether has
/// been asked for by name, and is walked as a project of its own.
fn walk(root: &Root, folder: &Path, extension: &str) -> Walked {
    let top = root.path();
    if top != folder && top.parent().is_some() {
        let walked = walk_from(top, folder, extension);
        if !walked.files.is_empty() {
            return walked;
        }
    }
    walk_from(folder, folder, extension)
}

fn walk_from(top: &Path, folder: &Path, extension: &str) -> Walked {
    let (mut walk, mut files) = (Walk::project(top), Vec::new());
    while let Some(entry) = walk.next() {
        let path = top.join(entry.path);
        if !path.starts_with(folder) && !folder.starts_with(&path) {
            walk.skip_folder();
        } else if entry.kind.is_file() && path.extension().is_some_and(|it| it == extension) {
            files.push(path);
        }
    }
    let unlisted = walk.into_failure();
    Walked { files, unlisted }
}
