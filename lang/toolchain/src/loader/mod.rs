//! Finds the files that a program imports, and decides which it may read.

mod packages;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use sno_config::Home;
use sno_files::Stamp;
use sno_packages::{ENTRY_FILE, Store};
use sno_syntax::{Code, MAX_SOURCE_BYTES, SourceFile};
use sno_types::{Import, LoadError, Loaded, Loader, Source};

use crate::front_end::CacheView;
use crate::{PathError, PathProblem, Root, lock};

/// The largest source file. UTF-16 takes two bytes for each byte of ASCII text.
pub const MAX_FILE_BYTES: u64 = 2 * MAX_SOURCE_BYTES as u64 + 2;

/// Which files may be imported. Installed packages always may.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    NoFiles,
    Inside(Root),
    /// Any file, for the user's own editor. Files are named from this root, and analyses are shared
    /// with those who are confined to it.
    Around(Root),
    /// Any file. Text that is in no file imports from the working directory.
    Anywhere,
}

impl From<Option<Root>> for Reach {
    fn from(root: Option<Root>) -> Reach {
        root.map_or(Reach::NoFiles, Reach::Inside)
    }
}

impl Reach {
    /// What tells it from every other in the key of a cache.
    pub(crate) fn key(&self) -> [&[u8]; 2] {
        match self {
            Reach::NoFiles => [b"none", b""],
            Reach::Inside(root) => [b"inside", root.path().as_os_str().as_encoded_bytes()],
            Reach::Around(root) => [b"around", root.path().as_os_str().as_encoded_bytes()],
            Reach::Anywhere => [b"anywhere", b""],
        }
    }

    /// The same for analyses. Only those who have read a file's text can ask for its analysis.
    pub(crate) fn analysis_key(&self) -> [&[u8]; 2] {
        match self {
            Reach::Around(_) => [b"inside", self.key()[1]],
            _ => self.key(),
        }
    }
}

/// Where a file's own imports start from, and what they must stay inside.
struct Place {
    folder: PathBuf,
    fence: Root,
    /// As in `sno-csv@1.0.0`, for a file of an installed package.
    package: Option<String>,
    /// What each path has given, since files in one folder mostly import the same ones.
    served: Mutex<FxHashMap<String, Arc<Source>>>,
}

impl Place {
    fn new(folder: PathBuf, fence: Root, package: Option<String>) -> Arc<Place> {
        Arc::new(Place {
            folder,
            fence,
            package,
            served: Mutex::default(),
        })
    }
}

/// Unsaved text, which stands for a file.
pub(crate) struct Overlay {
    bytes: Vec<u8>,
    /// Kept so that each check need not decode and parse it to find its imports.
    source: OnceLock<Arc<Source>>,
}

impl Overlay {
    pub fn new(bytes: Vec<u8>) -> Arc<Overlay> {
        let source = OnceLock::new();
        Arc::new(Overlay { bytes, source })
    }
}

/// Serves the imports of any number of entries. It looks at each file once.
pub struct FileLoader {
    caches: Arc<CacheView>,
    entry: Option<PathBuf>,
    /// Unsaved text, by real path.
    pub(crate) overlays: FxHashMap<PathBuf, Arc<Overlay>>,
    /// The imported files, by identity.
    places: FxHashMap<String, Arc<Place>>,
    /// The real path of each folder that an `import` has named, by the fence that it was named in.
    folders: FxHashMap<(OsString, Root), Option<PathBuf>>,
    /// By real path, and whether a package's fence was passed on the way.
    loaded: FxHashMap<(OsString, bool), Arc<Source>>,
    /// How many imports have been asked for.
    pub(crate) requests: usize,
}

impl FileLoader {
    pub(crate) fn new(caches: Arc<CacheView>) -> FileLoader {
        FileLoader {
            caches,
            entry: None,
            overlays: FxHashMap::default(),
            places: FxHashMap::default(),
            folders: FxHashMap::default(),
            loaded: FxHashMap::default(),
            requests: 0,
        }
    }

    /// The source for a check of `file`, which is at a real path or in none. Its imports are
    /// served from then on.
    pub fn enter(&mut self, path: Option<&Path>, file: SourceFile) -> Source {
        self.entry = path.map(Path::to_owned);
        let identity = path.map(Path::to_string_lossy).unwrap_or_default();
        // An installed package's file is the entry when it is given to `sno doc`.
        let package = path.and_then(|path| installed_package(self.home(), path));
        Source::decoded(identity.into_owned(), String::new(), package, file)
    }

    /// The file at a path, as an import of it would give it. Its imports are served from then on.
    pub fn open(&mut self, path: &Path) -> Loaded {
        self.entry = Some(path.to_owned());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.load("", Import::File(&name))
    }

    /// Whether the files that it has loaded would have the same names for an entry at `path`.
    pub(crate) fn serves(&self, path: Option<&Path>) -> bool {
        let folders = [self.entry.as_deref(), path].map(|it| it.and_then(Path::parent));
        let is_here =
            |folder: &Option<&Path>| folder.is_none_or(|it| it.starts_with(working_directory()));
        self.caches.reach != Reach::Anywhere
            || self.loaded.is_empty()
            || folders[0] == folders[1]
            || folders.iter().all(is_here)
    }

    fn home(&self) -> &Home {
        &self.caches.front_end.home
    }

    fn entry_place(&self) -> Option<Arc<Place>> {
        let (fence, fallback) = match &self.caches.reach {
            Reach::NoFiles => return None,
            Reach::Inside(root) => (root.clone(), root.path().to_owned()),
            Reach::Around(root) => (Root::whole_machine(), root.path().to_owned()),
            Reach::Anywhere => (Root::whole_machine(), working_directory()),
        };
        let folder = self.entry.as_deref().and_then(Path::parent);
        let folder = folder.map_or(fallback, Path::to_owned);
        Some(Place::new(folder, fence, None))
    }

    fn file(&mut self, from: &Arc<Place>, path: &str) -> Loaded {
        if let Some(source) = lock(&from.served).get(path) {
            return Ok(source.clone());
        }
        let source = self.find(from, path)?;
        lock(&from.served).insert(path.to_owned(), source.clone());
        Ok(source)
    }

    fn find(&mut self, from: &Arc<Place>, path: &str) -> Loaded {
        let is_packaged = from.package.is_some();
        let Some(plain) = self.plain_path(from, path) else {
            return self.read(from, path);
        };
        let key = (plain.into_os_string(), is_packaged);
        if let Some(source) = self.loaded.get(&key) {
            return Ok(source.clone());
        }
        let plain = Path::new(&key.0);
        let source = if let Some(overlay) = self.overlays.get(plain) {
            // The fence and its policy hold for unsaved text too.
            let located = from.fence.locate(plain);
            located.map_err(|error| refusal(path, error.problem, from))?;
            self.unsaved(plain, overlay, from)
        } else {
            self.unless_unchanged(from, path, plain)?
        };
        self.note_place(&source, plain, from);
        self.loaded.insert(key, source.clone());
        Ok(source)
    }

    /// The path with its folder resolved, if that lies inside the fence. It is the real path,
    /// unless the file is a link.
    fn plain_path(&mut self, from: &Place, path: &str) -> Option<PathBuf> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let key = (
            from.folder.join(folder).into_os_string(),
            from.fence.clone(),
        );
        let real = self.folders.entry(key);
        let real = real.or_insert_with_key(|(folder, _)| from.fence.folder(folder));
        match real {
            Some(real) => Some(real.join(name)),
            // Unsaved text may be for a folder that is yet to be made, or is gone.
            None => Some(from.folder.join(path)).filter(|it| self.overlays.contains_key(it)),
        }
    }

    /// A file that was read through the same reach, and has not changed since, is not read again.
    fn unless_unchanged(&mut self, from: &Arc<Place>, path: &str, plain: &Path) -> Loaded {
        let stamp = Stamp::of_path(plain);
        let known = self.caches.source(plain, stamp);
        if let Some(source) = known
            && self.has_its_name(&source, plain, from)
        {
            return Ok(source);
        }
        let mut source = self.read(from, path)?;
        if Path::new(&source.identity) == plain {
            // That one knows its imports, which spares parsing a project whose analyses are warm.
            // This caller has read the same text itself, so it learns nothing that is closed to it.
            let other = self.caches.source_of_other_reach(plain, stamp);
            if let Some(other) = other.filter(|other| are_alike(other, &source)) {
                source = other;
            }
            self.caches.keep_source(plain, stamp, source.clone());
        }
        Ok(source)
    }

    fn has_its_name(&self, kept: &Source, real: &Path, from: &Place) -> bool {
        // With a root, only a package gives a file a second name.
        let has_one_name = matches!(self.caches.reach, Reach::Inside(_) | Reach::Around(_))
            && kept.package.is_none()
            && from.package.is_none();
        has_one_name || kept.name == self.name_of(real, from)
    }

    fn read(&mut self, from: &Arc<Place>, path: &str) -> Loaded {
        sno_budget::check_now();
        let read = from.fence.read(from.folder.join(path), MAX_FILE_BYTES);
        let (real, bytes) = read.map_err(|error| refusal(path, error.problem, from))?;
        let source = match self.overlays.get(&real) {
            Some(overlay) => self.unsaved(&real, overlay, from),
            None => self.source(&real, &bytes, from),
        };
        self.note_place(&source, &real, from);
        Ok(source)
    }

    fn unsaved(&self, real: &Path, overlay: &Overlay, from: &Place) -> Arc<Source> {
        let decode = || self.source(real, &overlay.bytes, from);
        match overlay.source.get_or_init(decode) {
            kept if self.has_its_name(kept, real, from) => kept.clone(),
            _ => decode(),
        }
    }

    fn source(&self, real: &Path, bytes: &[u8], from: &Place) -> Arc<Source> {
        let identity = real.to_string_lossy().into_owned();
        let package = (from.package.clone()).or_else(|| installed_package(self.home(), real));
        Arc::new(Source::new(
            identity,
            self.name_of(real, from),
            package,
            bytes,
        ))
    }

    /// Of the ways that lead to a file, the first decides where its imports start.
    fn note_place(&mut self, source: &Source, real: &Path, from: &Arc<Place>) {
        if self.places.contains_key(&source.identity) {
            return;
        }
        let folder = real.parent().unwrap_or(real);
        let place = if folder.as_os_str() == from.folder.as_os_str() {
            from.clone()
        } else {
            Place::new(folder.to_owned(), from.fence.clone(), from.package.clone())
        };
        self.places.insert(source.identity.clone(), place);
    }

    /// What errors call an imported file.
    fn name_of(&self, resolved: &Path, place: &Place) -> String {
        let inside_fence = place.fence.relative(resolved).display();
        match (&place.package, &self.caches.reach) {
            (Some(package), _) => format!("{package}/{inside_fence}"),
            (None, Reach::Anywhere) => {
                let here = working_directory();
                let bases = [
                    Some(here.as_path()),
                    self.entry.as_deref().and_then(Path::parent),
                ];
                let mut bases = bases.into_iter().flatten();
                let short = bases.find_map(|base| resolved.strip_prefix(base).ok());
                short.unwrap_or(resolved).display().to_string()
            }
            (None, Reach::Inside(root) | Reach::Around(root)) => {
                from_root(root, resolved).display().to_string()
            }
            (None, Reach::NoFiles) => inside_fence.to_string(),
        }
    }
}

impl Loader for FileLoader {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Loaded {
        self.requests += 1;
        let place = self.places.get(importer).cloned();
        match (import, place.or_else(|| self.entry_place())) {
            (Import::Package(name), place) => {
                sno_budget::check_now();
                let package = self.package(name, place.as_deref())?;
                self.file(&package, ENTRY_FILE)
            }
            (Import::File(path), Some(place)) => self.file(&place, path),
            (Import::File(path), None) => Err(LoadError {
                code: Code::PermissionDenied,
                message: format!("Cannot import \"{path}\": there is no project root"),
                hint: "Set one with `--root DIR` or SNO_PROJECT_ROOT, or copy the definitions \
                       into this text."
                    .to_owned(),
            }),
        }
    }
}

fn are_alike(one: &Source, other: &Source) -> bool {
    let (ours, theirs) = (one.decoded_file(), other.decoded_file());
    (&one.name, &one.package) == (&other.name, &other.package)
        && (ours.text(), ours.encoding()) == (theirs.text(), theirs.encoding())
        && ours.decoding_error() == theirs.decoding_error()
}

/// The installed package that holds the file at a real path, however the file was named.
fn installed_package(home: &Home, file: &Path) -> Option<String> {
    // Its folder is `name@version`, so most paths need no look at the disk.
    memchr::memchr(b'@', file.as_os_str().as_encoded_bytes())?;
    let store = Store::new(home.path()).folder().canonicalize().ok()?;
    let folder = file.strip_prefix(store).ok()?.iter().next()?;
    Some(folder.to_string_lossy().into_owned())
}

/// A real path as the project's owner would write it, also for a package beside the root.
fn from_root(root: &Root, real: &Path) -> PathBuf {
    if let Ok(inside) = real.strip_prefix(root.path()) {
        return inside.to_owned();
    }
    let around = root.path().parent();
    match around.and_then(|around| real.strip_prefix(around).ok()) {
        Some(beside) => Path::new("..").join(beside),
        None => real.to_owned(),
    }
}

fn working_directory() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/"))
}

/// Hashes each part's length too, so that no two lists of parts collide.
pub(crate) fn hash_parts(parts: &[&[u8]]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes()).update(part);
    }
    hasher.finalize()
}

fn refusal(path: &str, problem: PathProblem, from: &Place) -> LoadError {
    let error = PathError::new(Path::new(path), problem);
    let (code, hint) = match error.problem {
        PathProblem::Outside if from.package.is_some() => (
            Code::PermissionDenied,
            "A package may import only its own files and other packages.",
        ),
        PathProblem::NotFound => (
            Code::ImportNotFound,
            &*format!(
                "Check the spelling of \"{path}\". It is relative to the file that holds the `import`."
            ),
        ),
        PathProblem::Io(_) => (Code::ImportNotFound, error.hint()),
        _ => (Code::PermissionDenied, error.hint()),
    };
    LoadError {
        code,
        message: format!("Cannot import \"{path}\": {error}"),
        hint: hint.to_owned(),
    }
}
