//! Which of a client's roots a call works in.
//!
//! A call starts in the first root. [`Call::find`], [`Call::for_file`] and [`Call::in_each_root`]
//! give the same call in another, so its fence, its imports and its sandbox all follow.

use std::path::{Path, PathBuf};

use sno_files::address::local_path;
use sno_syntax::{Code, Origin, Report};
use sno_toolchain::{PathError, Root, Subject, path_report, shorten};

use super::{Call, ToolError};

const QUOTED_BYTES: usize = 300;

/// The root that a call was moved to.
#[derive(Clone, Copy)]
pub(crate) struct Focus<'a> {
    root: &'a Path,
    /// What imports must stay inside. A file of a nested root may import from the root around it.
    import_root: &'a Path,
}

/// One reading of a path that a client gave.
struct Reading<'a> {
    /// In the root that the path leads to.
    call: Call<'a>,
    /// Absolute, with its links still in it, since a fence judges their names too.
    path: PathBuf,
    real: PathBuf,
}

impl Reading<'_> {
    /// A closed file counts as missing, or the answer would tell of it.
    fn is_there(&self) -> bool {
        self.call.fence().is_ok_and(|fence| {
            fence.exists(&self.path).unwrap_or(false) || fence.folder(&self.path).is_some()
        })
    }
}

impl<'a> Call<'a> {
    /// The root that this call works in, or the error that says how to get one.
    pub fn root(&self) -> Result<&'a Path, ToolError> {
        if let Some(root) = self.optional_root() {
            return Ok(root);
        }
        let (message, hint) = self.client.roots.first_refusal().unwrap_or_else(|| {
            let hint = if self.client.local {
                "Start synoema-mcp with `--root DIR` or set SNO_PROJECT_ROOT."
            } else {
                "Start the daemon with `snod serve --root DIR`."
            };
            ("This connection has no project root".to_owned(), hint)
        });
        let hint = format!("{hint} Tools that take code work without a root.");
        Err(ToolError::new(Code::NoProjectRoot, message, hint))
    }

    pub(super) fn optional_root(&self) -> Option<&'a Path> {
        let moved = self.focus.map(|focus| focus.root);
        moved.or(self.client.roots.first())
    }

    pub(crate) fn import_root(&self) -> Option<&'a Path> {
        let moved = self.focus.map(|focus| focus.import_root);
        moved.or(self.client.roots.first())
    }

    fn in_root(&self, root: &'a Path) -> Call<'a> {
        let import_root = self.client.roots.outermost(root);
        Call {
            focus: Some(Focus { root, import_root }),
            ..*self
        }
    }

    /// This call in each of the client's roots, of which there must be one.
    pub(crate) fn in_each_root(&self) -> Result<Vec<Call<'a>>, ToolError> {
        self.root()?;
        let roots = self.client.roots.paths();
        Ok(roots.map(|root| self.in_root(root)).collect())
    }

    /// This call in the root that holds `file`.
    pub(crate) fn for_file(&self, file: &Subject) -> Call<'a> {
        let roots = &self.client.roots;
        match file.path.as_deref().and_then(|real| roots.owner(real)) {
            Some(root) => self.in_root(&root.path),
            None => *self,
        }
    }

    /// This call in the first root that has the first file that a text imports.
    pub(crate) fn for_code(&self, code: &str) -> Call<'a> {
        if !self.client.roots.are_several() {
            return *self;
        }
        let import = code.lines().find_map(|line| {
            let rest = line.trim_start().strip_prefix("import")?;
            rest.trim_start().strip_prefix('"')?.split('"').next()
        });
        let Some(import) = import else {
            return *self;
        };
        let has_it = |root: &&Path| self.fence_at(root).exists(import).unwrap_or(false);
        let root = self.client.roots.paths().find(has_it);
        Call {
            focus: root.map(|root| Focus {
                root,
                import_root: root,
            }),
            ..*self
        }
    }

    /// This call in the root that holds a file or a folder, and the path to give to its fence.
    ///
    /// `given` is a URI, or is absolute, or starts with a root's name, or starts in any one root.
    /// Where no root has it, the fence's refusal says why.
    pub(crate) fn find(&self, given: &str) -> Result<(Call<'a>, PathBuf), ToolError> {
        let (roots, path) = (&self.client.roots, path_in(given));
        if !roots.are_several() {
            return Ok((*self, path));
        }
        // Replies write paths in this way, so it goes first.
        let by_name = roots.served().iter().find_map(|root| {
            let inside = path.strip_prefix(&root.name).ok()?;
            Some((self.in_root(&root.path), root.path.join(inside)))
        });
        let named = by_name
            .as_ref()
            .and_then(|(_, path)| self.reading(path.clone()));
        if let Some(named) = named.as_ref().filter(|it| it.is_there()) {
            return Ok((named.call, named.path.clone()));
        }
        let mut readings = Vec::from_iter(named);
        for reading in roots.paths().filter_map(|it| self.reading(it.join(&path))) {
            if readings.iter().all(|known| known.real != reading.real) {
                readings.push(reading);
            }
        }
        let present: Vec<&Reading> = readings.iter().filter(|it| it.is_there()).collect();
        if present.len() > 1 {
            let choices = Vec::from_iter(present.iter().map(|it| roots.shown(&it.real)));
            return Err(ToolError::bad_argument(
                format!("{} is in several roots", shorten(given, QUOTED_BYTES)),
                format!("Give one of: {}.", choices.join(", ")),
            ));
        }
        let closed = || readings.iter().find(|it| it.real.exists());
        let chosen = |reading: &Reading<'a>| (reading.call, reading.path.clone());
        let best = present.first().copied().or_else(closed).map(chosen);
        let best = best.or(by_name).or_else(|| readings.first().map(chosen));
        Ok(best.unwrap_or((*self, path)))
    }

    /// `None` if the path leads out of every root.
    fn reading(&self, path: PathBuf) -> Option<Reading<'a>> {
        let real = Root::whole_machine().locate(&path).ok()?;
        let call = self.in_root(&self.client.roots.owner(&real)?.path);
        Some(Reading { call, path, real })
    }

    /// A fence's refusal of the path that [`Call::find`] gave for `given`.
    pub(crate) fn refusal(&self, given: &str, error: PathError) -> ToolError {
        self.with_roots_named(path_report(&PathError::new(&path_in(given), error.problem)))
    }

    /// An error for a path that no root holds lists them, if there are several.
    pub(crate) fn with_roots_named(&self, mut report: Report) -> ToolError {
        let is_elsewhere = matches!(report.code, Code::NotFound | Code::PathOutsideRoot);
        if is_elsewhere && self.client.roots.are_several() {
            let roots = self.client.roots.served().iter();
            let roots = roots.map(|root| format!("{} ({})", root.name, root.path.display()));
            let roots = Vec::from_iter(roots).join(", ");
            report.llm_hint = format!("Give a path in one of the roots: {roots}.");
        }
        report.into()
    }

    /// A real path as replies give it, and as [`Call::find`] takes it.
    pub(crate) fn shown(&self, real: &Path) -> String {
        self.client.roots.shown(real)
    }

    /// Gives the files in a report of this call's root the names that [`Call::shown`] would.
    pub(crate) fn name_files(&self, report: &mut Report) {
        if !self.client.roots.are_several() {
            return;
        }
        // A file of the library or of an installed package is in no root, and keeps its name.
        let rename = |name: &mut String, roots: &[Option<&Path>]| {
            let mut paths = roots.iter().flatten().map(|root| root.join(&*name));
            let found = paths.find_map(|path| self.reading(path).filter(|it| it.real.is_file()));
            if let Some(found) = found {
                *name = self.shown(&found.real);
            }
        };
        if let Origin::Import(name) = &mut report.source_origin {
            rename(name, &[self.import_root()]);
        }
        for frame in &mut report.stack {
            rename(&mut frame.file, &[self.optional_root(), self.import_root()]);
        }
    }

    /// As [`Call::name_files`], for each report.
    pub(crate) fn with_file_names(&self, mut reports: Vec<Report>) -> Vec<Report> {
        reports.iter_mut().for_each(|it| self.name_files(it));
        reports
    }
}

/// A path as it is written, or that of a `file://` URI, which is how envelopes name files.
fn path_in(given: &str) -> PathBuf {
    local_path(given).unwrap_or_else(|_| given.into())
}
