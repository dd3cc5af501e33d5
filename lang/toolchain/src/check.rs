//! Checking, through the caches of the front end.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use sno_lower::Lowering;
use sno_syntax::{Diagnostic, FileId, Origin, Report, SourceFile};
use sno_types::{Checked, Digest, NoImports, Options, Session, Source};

use crate::loader::Overlay;
use crate::{
    FileLoader, FrontEnd, MAX_FILE_BYTES, PathError, Reach, Root, Toolchain, bounded, explain,
    lock, trial_run,
};

/// A workspace whose imports take more than this lets go of those that its entries no longer reach.
const MAX_HELD_BYTES: usize = 96 << 20;

/// The text to check.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The real path of the file that holds it, from which its imports start.
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

impl Subject {
    pub fn text(text: impl Into<String>) -> Subject {
        Subject {
            path: None,
            bytes: text.into().into_bytes(),
        }
    }

    /// A file inside `root`, as it is now.
    pub fn read(root: &Root, path: impl AsRef<Path>) -> Result<Subject, PathError> {
        let (path, bytes) = root.read(path, MAX_FILE_BYTES)?;
        Ok(Subject {
            path: Some(path),
            bytes,
        })
    }
}

/// The result of a check, with or without errors.
#[derive(Clone)]
pub struct Program {
    checked: Arc<Checked>,
    /// Of the entry and the options.
    key: Digest,
    /// Whether the caches had all of it.
    pub was_cached: bool,
}

impl Deref for Program {
    type Target = Checked;

    fn deref(&self) -> &Checked {
        &self.checked
    }
}

impl Program {
    /// Names this exact program, imports included, in other caches.
    pub fn digest(&self) -> Digest {
        if self.sources.stands_alone() {
            return self.key;
        }
        Digest::of(&[self.key.as_bytes(), self.text_digest.as_bytes()])
    }

    /// Every error and warning.
    pub fn reports(&self) -> Vec<Report> {
        Checked::reports(self).into_iter().map(bounded).collect()
    }

    pub fn error_reports(&self) -> Vec<Report> {
        let errors = self.errors();
        errors
            .map(|error| bounded(self.sources.report(error)))
            .collect()
    }

    /// The type of `main`, as `typecheck` and `sno check` state it.
    pub fn verdict(&self) -> String {
        match self.type_of("main") {
            Some(ty) => format!("main : {ty}"),
            None => "OK (no main binding)".to_owned(),
        }
    }

    /// The file that a report's span lies in, with its real path. Text in no file has an empty one.
    pub fn file_of(&self, report: &Report) -> Option<(&str, &SourceFile)> {
        let mut files = self.sources.files();
        files.find(|(_, file)| file.origin == report.source_origin)
    }

    /// The warnings about files that can be edited, which those of installed packages cannot.
    pub fn warning_reports(&self) -> Vec<Report> {
        let package = |found: &Diagnostic| self.sources.package_of(found.span?);
        self.warnings()
            .filter(|found| package(found).is_none())
            .map(|found| bounded(self.sources.report(found)))
            .collect()
    }
}

impl Toolchain {
    /// Checks a text and all that it imports, and looks for fixes if it has errors. Text without
    /// imports touches no file.
    pub fn check(&self, subject: &Subject, options: impl Into<Options>, reach: &Reach) -> Program {
        self.workspace(reach.clone()).check(subject, options)
    }

    pub fn workspace(&self, reach: Reach) -> Workspace {
        Workspace {
            front_end: self.front_end.clone(),
            lowering: self.lowering.clone(),
            reach,
            overlays: FxHashMap::default(),
            view: Mutex::new(None),
        }
    }
}

/// Checks any number of texts against one view of the files, as a run of tests does. A file that
/// changes meanwhile may keep its earlier text, so each request takes a new workspace.
pub struct Workspace {
    front_end: Arc<FrontEnd>,
    lowering: Arc<OnceLock<Lowering>>,
    reach: Reach,
    overlays: FxHashMap<PathBuf, Arc<Overlay>>,
    view: Mutex<Option<OpenSession>>,
}

struct OpenSession {
    session: Session,
    loader: FileLoader,
    /// What the first check needed, which letting go would only bring back.
    first_bytes: Option<usize>,
}

/// Whether a check that finds errors goes on to look for their fixes, which takes longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixes {
    Sought,
    NotSought,
}

impl Workspace {
    /// Imports of the file at a real path get this text, whether or not the file exists.
    pub fn with_overlay(mut self, path: PathBuf, text: impl Into<Vec<u8>>) -> Workspace {
        self.set_overlay(path, Some(text.into()));
        self
    }

    /// With `None`, the file on disk counts again.
    pub fn set_overlay(&mut self, path: PathBuf, text: Option<Vec<u8>>) {
        match text {
            Some(text) => self.overlays.insert(path, Overlay::new(text)),
            None => self.overlays.remove(&path),
        };
        self.view = Mutex::new(None);
    }

    /// One with the same overlays, which has yet to look at any file.
    pub fn renewed(&self) -> Workspace {
        Workspace {
            front_end: self.front_end.clone(),
            lowering: self.lowering.clone(),
            reach: self.reach.clone(),
            overlays: self.overlays.clone(),
            view: Mutex::new(None),
        }
    }

    pub fn reaching(self, reach: Reach) -> Workspace {
        Workspace {
            reach,
            view: Mutex::new(None),
            ..self
        }
    }

    /// Finds files as a check would.
    pub fn loader(&self) -> FileLoader {
        self.open().loader
    }

    /// As [`Toolchain::check`].
    pub fn check(&self, subject: &Subject, options: impl Into<Options>) -> Program {
        self.program(subject, options.into(), Fixes::Sought)
    }

    /// For a caller that shows no errors, and so need not pay for their fixes.
    pub fn analyse(&self, subject: &Subject) -> Program {
        self.program(subject, Options::default(), Fixes::NotSought)
    }

    pub fn program(&self, subject: &Subject, options: Options, fixes: Fixes) -> Program {
        let flags = [options.mode as u8, options.tests.into(), fixes as u8];
        let [reach, root] = self.reach.key();
        let path = subject.path.as_deref().unwrap_or(Path::new(""));
        let path = path.as_os_str().as_encoded_bytes();
        let key = Digest::of(&[&flags, reach, root, path, &subject.bytes]);
        let (checked, was_cached) = match self.front_end.programs.peek(&key) {
            Some(checked) => (checked, true),
            None => self.check_anew(subject, options, fixes, key),
        };
        self.front_end.programs.count(was_cached);
        Program {
            checked,
            key,
            was_cached,
        }
    }

    /// Also says whether every analysis was at hand.
    fn check_anew(
        &self,
        subject: &Subject,
        options: Options,
        fixes: Fixes,
        key: Digest,
    ) -> (Arc<Checked>, bool) {
        let mut view = lock(&self.view);
        view.take_if(|view| view.is_outgrown() || !view.loader.serves(subject.path.as_deref()));
        let OpenSession {
            session,
            loader,
            first_bytes,
        } = view.get_or_insert_with(|| self.open());
        let before = (session.analysed(), loader.requests);
        let checked = guarded(|| {
            let file = SourceFile::decode(FileId::default(), Origin::User, &subject.bytes);
            let entry = loader.enter(subject.path.as_deref(), file);
            match fixes {
                Fixes::Sought => {
                    let run = |checked: &Checked, max_depth| {
                        trial_run::run(checked, max_depth, self.lowering.get())
                    };
                    sno_mend::check_with_runner(session, entry, options, loader, Some(&run))
                }
                Fixes::NotSought => session.check(entry, options, loader),
            }
        });
        first_bytes.get_or_insert(session.held_bytes());
        if loader.requests == before.1 {
            return (self.front_end.keep_program(key, checked), false);
        }
        (checked.into(), session.analysed() == before.0)
    }

    fn open(&self) -> OpenSession {
        let (session, mut loader) = self.front_end.open(&self.reach);
        loader.overlays.clone_from(&self.overlays);
        OpenSession {
            session,
            loader,
            first_bytes: None,
        }
    }
}

impl OpenSession {
    fn is_outgrown(&self) -> bool {
        let needed = self.first_bytes.unwrap_or(usize::MAX);
        self.session.held_bytes() > MAX_HELD_BYTES.max(needed.saturating_mul(2))
    }
}

/// A panic in the checker becomes the program's only error.
fn guarded(check: impl FnOnce() -> Checked) -> Checked {
    sno_budget::catch_panic(check).unwrap_or_else(|panic| {
        let mut checked = sno_types::check(Source::text(""), Options::default(), &mut NoImports);
        checked.reject([explain::panic(&*panic)]);
        checked
    })
}
