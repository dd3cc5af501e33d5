//! What the checker keeps warm: checked texts, the analyses of modules, and the text of files.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use sno_config::{Home, Settings};
use sno_files::Stamp;
use sno_types::{Analysis, Checked, Digest, Session, Source, Store};

use crate::cache::{Cache, CacheStats};
use crate::{FileLoader, Reach};

/// A project has several entries for each of its files.
const MAX_FILE_ENTRIES: usize = 16_384;
const BYTES_PER_SOURCE: usize = 512;

/// One serves every tool and client of a process.
pub struct FrontEnd {
    pub(crate) home: Home,
    /// Checks of texts that import nothing, with their fixes.
    pub(crate) programs: Cache<Digest, Checked>,
    files: Cache<FileKey, FileEntry>,
    /// For the two caches together.
    max_bytes: usize,
}

type FileKey = (Digest, Named);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Named {
    Analysis(Digest),
    Source(OsString),
}

enum FileEntry {
    Analysis(Arc<Analysis>),
    Source(Stamp, Arc<Source>),
}

impl FrontEnd {
    pub fn new(settings: &Settings) -> Arc<FrontEnd> {
        let max_bytes = settings.limits.cache_bytes() / 2;
        Arc::new(FrontEnd {
            home: settings.home.clone(),
            programs: Cache::new("checked programs", max_bytes),
            files: Cache::new("modules", max_bytes).holding(MAX_FILE_ENTRIES),
            max_bytes,
        })
    }

    /// A session and its loader, which share what is kept with all others of the same reach.
    pub fn open(self: &Arc<Self>, reach: &Reach) -> (Session, FileLoader) {
        let caches = Arc::new(CacheView {
            front_end: self.clone(),
            reach: reach.clone(),
            sources_digest: OnceLock::new(),
            analyses_digest: OnceLock::new(),
        });
        (Session::new(caches.clone()), FileLoader::new(caches))
    }

    pub(crate) fn keep_program(&self, key: Digest, checked: Checked) -> Arc<Checked> {
        let bytes = checked.bytes() + checked.sources.entry().text().len();
        let kept = self.programs.insert(key, checked, bytes);
        self.files.shrink_to(self.max_bytes - self.programs.bytes());
        kept
    }

    fn keep_file(&self, key: FileKey, entry: FileEntry, bytes: usize) {
        self.files.insert(key, entry, bytes);
        self.programs.shrink_to(self.max_bytes - self.files.bytes());
    }

    pub(crate) fn tidy(&self) {
        self.programs.tidy();
        self.files.tidy();
    }

    /// A hit or a miss is of one whole check.
    pub(crate) fn stats(&self) -> CacheStats {
        let (programs, files) = (self.programs.stats(), self.files.stats());
        CacheStats {
            entries: programs.entries + files.entries,
            bytes: programs.bytes + files.bytes,
            ..programs
        }
    }
}

/// The part of the caches that callers of one reach can see. Every key holds the reach.
pub(crate) struct CacheView {
    pub front_end: Arc<FrontEnd>,
    pub reach: Reach,
    sources_digest: OnceLock<Digest>,
    analyses_digest: OnceLock<Digest>,
}

impl CacheView {
    fn key(&self, named: Named) -> FileKey {
        let (digest, parts) = match named {
            Named::Analysis(_) => (&self.analyses_digest, self.reach.analysis_key()),
            Named::Source(_) => (&self.sources_digest, self.reach.key()),
        };
        (*digest.get_or_init(|| Digest::of(&parts)), named)
    }

    /// The file at a real path, if it was read before and still has this stamp.
    pub fn source(&self, path: &Path, stamp: Stamp) -> Option<Arc<Source>> {
        self.source_under(self.key(Named::Source(path.into())), stamp)
    }

    /// The same, as an editor has read it for an agent of its root, or an agent for an editor.
    pub fn source_of_other_reach(&self, path: &Path, stamp: Stamp) -> Option<Arc<Source>> {
        let other = match &self.reach {
            Reach::Inside(root) => Reach::Around(root.clone()),
            Reach::Around(root) => Reach::Inside(root.clone()),
            Reach::NoFiles | Reach::Anywhere => return None,
        };
        self.source_under(
            (Digest::of(&other.key()), Named::Source(path.into())),
            stamp,
        )
    }

    fn source_under(&self, key: FileKey, stamp: Stamp) -> Option<Arc<Source>> {
        match &*self.front_end.files.get(&key)? {
            FileEntry::Source(then, source) if then.holds(stamp) => Some(source.clone()),
            _ => None,
        }
    }

    /// `stamp` must have been taken before the file was read.
    pub fn keep_source(&self, path: &Path, stamp: Stamp, source: Arc<Source>) {
        let key = self.key(Named::Source(path.into()));
        let bytes = BYTES_PER_SOURCE + source.bytes();
        (self.front_end).keep_file(key, FileEntry::Source(stamp, source), bytes);
    }
}

impl Store for CacheView {
    fn get(&self, key: Digest) -> Option<Arc<Analysis>> {
        let key = self.key(Named::Analysis(key));
        match &*self.front_end.files.get(&key)? {
            FileEntry::Analysis(analysis) => Some(analysis.clone()),
            FileEntry::Source(..) => None,
        }
    }

    fn put(&self, key: Digest, analysis: Arc<Analysis>, is_shared: bool) {
        let (key, bytes) = (self.key(Named::Analysis(key)), analysis.bytes());
        (self.front_end).keep_file(key.clone(), FileEntry::Analysis(analysis), bytes);
        // Testing a large project must not push out the modules that all its files import.
        if !is_shared {
            self.front_end.files.demote(&key);
        }
    }
}
