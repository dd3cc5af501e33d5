//! Finds the files that a program imports, and decides which it may read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sno_config::Home;
use sno_packages::{ENTRY_FILE, MANIFEST_FILE, Project, Store};
use sno_syntax::{Code, MAX_SOURCE_BYTES};
use sno_types::{Import, LoadError, Loader, Source};

use crate::{Closed, PathError, PathProblem, Root};

/// The largest source file. UTF-16 takes two bytes for each byte of ASCII text.
pub const MAX_FILE_BYTES: u64 = 2 * MAX_SOURCE_BYTES as u64 + 2;
/// What one check may read, counting a file once for each `import` that names it.
const MAX_IMPORTED_BYTES: usize = 64 << 20;
const MAX_IMPORTS: usize = 10_000;

/// Which files may be imported. Installed packages always may.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    NoFiles,
    Inside(Root),
    /// Any file. Text that is in no file imports from the working directory.
    Anywhere,
}

impl From<Option<Root>> for Reach {
    fn from(root: Option<Root>) -> Reach {
        root.map_or(Reach::NoFiles, Reach::Inside)
    }
}

/// One `import` and what it gave. A cached check holds while each would give the same again.
pub(crate) struct Dependency {
    importer: String,
    name: String,
    is_package: bool,
    answer: Result<blake3::Hash, LoadError>,
}

impl Dependency {
    pub fn bytes(&self) -> usize {
        size_of::<Dependency>() + self.importer.len() + self.name.len()
    }
}

/// Where a file's own imports start from, and what they must stay inside.
#[derive(Clone)]
struct Place {
    folder: PathBuf,
    fence: Root,
    /// As in `sno-csv@1.0.0`, for a file of a package.
    package: Option<String>,
}

pub(crate) struct FileLoader<'a> {
    home: &'a Home,
    reach: &'a Reach,
    entry: Option<&'a Path>,
    /// The imported files, by identity.
    places: HashMap<String, Place>,
    bytes_read: usize,
    pub dependencies: Vec<Dependency>,
}

impl<'a> FileLoader<'a> {
    pub fn new(home: &'a Home, reach: &'a Reach, entry: Option<&'a Path>) -> FileLoader<'a> {
        FileLoader {
            home,
            reach,
            entry,
            places: HashMap::new(),
            bytes_read: 0,
            dependencies: Vec::new(),
        }
    }

    /// Reads every import again, as this caller, and compares.
    pub fn finds_the_same(mut self, earlier: &[Dependency]) -> bool {
        earlier.iter().all(|dependency| {
            let import = match dependency.is_package {
                true => Import::Package(&dependency.name),
                false => Import::File(&dependency.name),
            };
            fingerprint(&self.load(&dependency.importer, import)) == dependency.answer
        })
    }

    /// The installed package that holds the entry file, as when one is given to `sno doc`.
    pub fn entry_package(&self) -> Option<String> {
        installed_package(self.home, self.entry?)
    }

    fn entry_place(&self) -> Option<Place> {
        let (fence, fallback) = match self.reach {
            Reach::NoFiles => return None,
            Reach::Inside(root) => (root.clone(), root.path().to_owned()),
            Reach::Anywhere => (Root::whole_machine(), working_directory()),
        };
        let folder = self.entry.and_then(Path::parent);
        Some(Place {
            folder: folder.map_or(fallback, Path::to_owned),
            fence,
            package: None,
        })
    }

    fn find(&mut self, importer: &str, import: Import<'_>) -> Result<Source, LoadError> {
        if self.dependencies.len() >= MAX_IMPORTS || self.bytes_read > MAX_IMPORTED_BYTES {
            return Err(LoadError {
                code: Code::TooComplex,
                message: "The program imports too much".to_owned(),
                hint: format!(
                    "Keep to {MAX_IMPORTS} imports and {} MiB of imported text.",
                    MAX_IMPORTED_BYTES >> 20
                ),
            });
        }
        let place = self.places.get(importer).cloned();
        match (import, place.or_else(|| self.entry_place())) {
            (Import::Package(name), place) => {
                let package = self.package(name, place.as_ref())?;
                self.read(package, ENTRY_FILE)
            }
            (Import::File(path), Some(place)) => self.read(place, path),
            (Import::File(path), None) => Err(LoadError {
                code: Code::PermissionDenied,
                message: format!("Cannot import \"{path}\": there is no project root"),
                hint: "Set one with `--root DIR` or SNO_PROJECT_ROOT, or copy the definitions \
                       into this text."
                    .to_owned(),
            }),
        }
    }

    fn package(&self, name: &str, importer: Option<&Place>) -> Result<Place, LoadError> {
        let project =
            importer.and_then(|from| Project::find(&from.folder, Some(from.fence.path())));
        if let Some((from, project)) = importer.zip(project.as_ref()) {
            require_open(project.manifest_path(), from)?;
        }
        let found = Store::new(self.home.path()).resolve(name, project.as_ref());
        let installed = found.map_err(|error| LoadError {
            code: error.code.parse().unwrap_or(Code::ImportNotFound),
            message: error.message,
            hint: error.hint,
        })?;
        let fence = Root::new(&installed.folder).map_err(|error| LoadError {
            code: Code::ImportNotFound,
            message: format!("Cannot open the package {}: {error}", installed.id()),
            hint: format!("Remove it with `sno pkg remove {name}`, and add it again."),
        })?;
        Ok(Place {
            folder: fence.path().to_owned(),
            fence,
            package: Some(installed.id()),
        })
    }

    fn read(&mut self, from: Place, path: &str) -> Result<Source, LoadError> {
        let read = from.fence.read(from.folder.join(path), MAX_FILE_BYTES);
        let (resolved, bytes) = read.map_err(|error| refusal(path, error.problem, &from))?;
        self.bytes_read += bytes.len();
        let source = Source {
            identity: resolved.to_string_lossy().into_owned(),
            name: self.name_of(&resolved, &from),
            bytes,
            package: (from.package.clone()).or_else(|| installed_package(self.home, &resolved)),
        };
        let folder = resolved.parent().unwrap_or(&resolved).to_owned();
        let place = self.places.entry(source.identity.clone());
        place.or_insert(Place { folder, ..from });
        Ok(source)
    }

    /// What errors call an imported file.
    fn name_of(&self, resolved: &Path, place: &Place) -> String {
        let inside_fence = place.fence.relative(resolved).display();
        match (&place.package, self.reach) {
            (Some(package), _) => format!("{package}/{inside_fence}"),
            (None, Reach::Anywhere) => {
                let here = working_directory();
                let bases = [Some(here.as_path()), self.entry.and_then(Path::parent)];
                let mut bases = bases.into_iter().flatten();
                let short = bases.find_map(|base| resolved.strip_prefix(base).ok());
                short.unwrap_or(resolved).display().to_string()
            }
            (None, _) => inside_fence.to_string(),
        }
    }
}

impl Loader for FileLoader<'_> {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Result<Source, LoadError> {
        let loaded = self.find(importer, import);
        let (Import::File(name) | Import::Package(name)) = import;
        self.dependencies.push(Dependency {
            importer: importer.to_owned(),
            name: name.to_owned(),
            is_package: matches!(import, Import::Package(_)),
            answer: fingerprint(&loaded),
        });
        loaded
    }
}

/// The installed package that holds the file at a real path, however the file was named.
fn installed_package(home: &Home, file: &Path) -> Option<String> {
    // Its folder is `name@version`, so most paths need no look at the disk.
    memchr::memchr(b'@', file.as_os_str().as_encoded_bytes())?;
    let store = Store::new(home.path()).folder().canonicalize().ok()?;
    let folder = file.strip_prefix(store).ok()?.iter().next()?;
    Some(folder.to_string_lossy().into_owned())
}

/// An error in a manifest quotes it, and it may be a link to a secret. One that is merely beside
/// sources in a hidden folder is part of them.
fn require_open(manifest: &Path, from: &Place) -> Result<(), LoadError> {
    match from.fence.open(manifest).map_err(|error| error.problem) {
        Err(PathProblem::Closed(Closed::Hidden(name))) if name.ends_with(MANIFEST_FILE) => Ok(()),
        Err(problem @ PathProblem::Closed(_)) => Err(refusal(MANIFEST_FILE, problem, from)),
        _ => Ok(()),
    }
}

fn working_directory() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/"))
}

fn fingerprint(loaded: &Result<Source, LoadError>) -> Result<blake3::Hash, LoadError> {
    let source = loaded.as_ref().map_err(Clone::clone)?;
    let (identity, name) = (source.identity.as_bytes(), source.name.as_bytes());
    Ok(hash_parts(&[identity, name, &source.bytes]))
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
