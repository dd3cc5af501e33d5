//! The indexes of the projects in use, each brought up to date at the start of a call.

mod scan;
mod several;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use sno_files::{LeftOut, Policy};
use sno_syntax::{Code, Error};

use crate::source::{IndexedFile, Language};
use crate::units::{self, Unit};
use scan::Scanner;

const PROJECTS_KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();
/// The text that all projects but the latest may hold together.
const IDLE_TEXT_BYTES: usize = 32 << 20;
const NAMED_FILES_KEPT: NonZeroUsize = NonZeroUsize::new(32).unwrap();
const MAX_RUST_BYTES: usize = 2 << 20;
const NAMED_FILE_BYTES: usize = 256 << 10;

/// The indexed files of one project, as they are now.
#[derive(Default)]
pub struct Project {
    /// The name of its folder.
    pub(crate) name: String,
    /// If it has several roots, their names, with one of which each path starts.
    root_names: Vec<String>,
    /// By path from the root.
    pub(crate) files: BTreeMap<String, Arc<IndexedFile>>,
    /// Whether a limit kept more than data out.
    pub is_partial: bool,
    pub(crate) left_out: LeftOut,
    /// Whether edits are learnt from the system. If not, every call looks at every file.
    pub is_watched: bool,
    units: OnceCell<Vec<Unit>>,
}

impl Project {
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn units(&self) -> &[Unit] {
        self.units.get_or_init(|| units::of(self))
    }

    /// A line for the replies that speak of the whole project. Empty when there is nothing to say.
    pub(crate) fn warning(&self) -> String {
        let warning = "The project is too large, so only a part is indexed. Add to .gitignore, or narrow the root.";
        if self.is_partial { warning } else { "" }.to_owned()
    }
}

/// Everything that is kept warm. One serves all the clients of a process.
pub struct Projects {
    policy: Policy,
    /// Each with the size of its text when it was last used.
    by_root: Mutex<LruCache<PathBuf, (SharedScanner, usize)>>,
    named: Mutex<LruCache<PathBuf, Arc<IndexedFile>>>,
}

type SharedScanner = Arc<Mutex<Option<Scanner>>>;

impl Projects {
    /// What `policy` closes is never indexed.
    pub fn new(policy: Policy) -> Projects {
        Projects {
            policy,
            by_root: Mutex::new(LruCache::new(PROJECTS_KEPT)),
            named: Mutex::new(LruCache::new(NAMED_FILES_KEPT)),
        }
    }

    /// Gives `work` the project at `root`, with every edit that was finished before this call.
    pub fn with<R>(&self, root: &Path, work: impl FnOnce(&Project) -> R) -> R {
        self.with_one_of(1, root, work)
    }

    /// The latest `in_use` projects belong to one call, and do not push each other out.
    fn with_one_of<R>(&self, in_use: usize, root: &Path, work: impl FnOnce(&Project) -> R) -> R {
        let shared = Arc::clone(
            &lock(&self.by_root)
                .get_or_insert(root.to_owned(), Default::default)
                .0,
        );
        let mut slot = sno_budget::lock(&shared);
        // It is taken out so that a panic leaves no half-updated index behind.
        let mut scanner = slot
            .take()
            .unwrap_or_else(|| Scanner::new(root, &self.policy));
        scanner.refresh();
        self.make_room(in_use, root, scanner.text_bytes());
        work(slot.insert(scanner).project())
    }

    fn make_room(&self, in_use: usize, root: &Path, text_bytes: usize) {
        let mut by_root = lock(&self.by_root);
        if let Some((_, size)) = by_root.get_mut(root) {
            *size = text_bytes;
        }
        while by_root
            .iter()
            .skip(in_use)
            .map(|(_, (_, size))| size)
            .sum::<usize>()
            > IDLE_TEXT_BYTES
        {
            by_root.pop_lru();
        }
    }

    /// A file that a client named and the caller has just read. It is parsed again only if its
    /// text has changed. `path` has no symbolic link in it.
    pub fn source(&self, path: &Path, bytes: &[u8]) -> Result<Arc<IndexedFile>, Error> {
        let refusal = |code, problem: &str, hint: &str| Error {
            code,
            message: format!(
                "{} {problem}",
                path.file_name().unwrap_or_default().display()
            ),
            hint: hint.to_owned(),
        };
        let language = Language::of(path);
        if language == Language::Rust && bytes.len() > MAX_RUST_BYTES {
            let problem = format!("is larger than the limit of {MAX_RUST_BYTES} bytes for Rust");
            return Err(refusal(
                Code::FileTooLarge,
                &problem,
                "Split the file into smaller ones.",
            ));
        }
        let hint = "Name a source file, saved as UTF-8.";
        let source = IndexedFile::decode(path, language, bytes)
            .ok_or_else(|| refusal(Code::BadArgument, "is not a text file", hint))?;
        let mut named = lock(&self.named);
        if let Some(known) = named
            .get(path)
            .filter(|known| known.text() == source.text())
        {
            return Ok(Arc::clone(known));
        }
        let source = Arc::new(source);
        if bytes.len() <= NAMED_FILE_BYTES {
            named.put(path.to_owned(), Arc::clone(&source));
        }
        Ok(source)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
