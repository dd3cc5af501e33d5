//! Confinement of paths to one folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, OpenOptions};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sno_platform::fs as platform;

use crate::guard::{Guard, Route};
use crate::{Closed, PathError, PathProblem, Policy, is_source, read_bounded};

/// As many symbolic links as Linux follows in one path.
pub(crate) const MAX_LINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4096;
/// How much is searched for a key in a file that is not read whole.
const SEARCHED_BYTES: u64 = 1 << 20;

/// A folder that paths cannot leave, by `..`, by being absolute, or through a symbolic link.
#[derive(Clone, Debug)]
pub struct Root {
    folder: Arc<Path>,
    guard: Option<Arc<Guard>>,
}

impl Root {
    pub fn new(folder: impl AsRef<Path>) -> io::Result<Root> {
        let path = fs::canonicalize(folder)?;
        if !path.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Root::from_resolved(&path))
    }

    /// For a folder whose symbolic links are already resolved. Nothing is read.
    pub fn from_resolved(folder: &Path) -> Root {
        Root {
            folder: folder.into(),
            guard: None,
        }
    }

    /// The root that confines nothing. Reading through it still refuses all but regular files.
    pub fn whole_machine() -> Root {
        Root::from_resolved(Path::new("/"))
    }

    /// The same folder, for a client, a program or a model: what `policy` closes is refused.
    pub fn guarded(self, policy: Policy) -> Root {
        let guard = Some(Arc::new(Guard::new(policy)));
        Root { guard, ..self }
    }

    /// A root for a package at a real path outside this one, if the policy lends that folder.
    /// Nothing that is closed in it can be opened.
    pub fn lend(&self, folder: &Path) -> Option<Root> {
        let policy = self.guard.as_ref()?.policy();
        if !policy.lends(self.path(), folder) {
            return None;
        }
        Some(Root::from_resolved(folder).guarded(Policy::new(policy.home(), &[])))
    }

    /// The folder, with no symbolic link in its path.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// A resolved path as the project's owner would write it.
    pub fn relative<'a>(&self, resolved: &'a Path) -> &'a Path {
        resolved.strip_prefix(self.path()).unwrap_or(resolved)
    }

    /// Where a path leads, whether or not anything is there. The answer for a path that leads
    /// outside or is hidden is the same either way, so it tells nothing about what is there.
    pub fn locate(&self, path: impl AsRef<Path>) -> Result<PathBuf, PathError> {
        self.at(path.as_ref(), |route| Ok(route.real))
    }

    /// The real path of a folder inside the root. A hidden one counts, since it may hold sources.
    pub fn folder(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let real = follow(self.path(), path.as_ref()).ok()?.real;
        (real.starts_with(self.path()) && real.is_dir()).then_some(real)
    }

    /// The real path and the bytes of a regular file inside the root.
    pub fn read(
        &self,
        path: impl AsRef<Path>,
        max_bytes: u64,
    ) -> Result<(PathBuf, Vec<u8>), PathError> {
        self.at(path.as_ref(), |route| {
            let file = self.open_resolved(&route.real, OpenOptions::new().read(true))?;
            let found = file.metadata()?;
            let bytes = read_bounded(file, max_bytes)?;
            self.check_file(&route, Some(&found), &bytes)?;
            Ok((route.real, bytes))
        })
    }

    /// Opens a regular file inside the root for reading.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<File, PathError> {
        self.at(path.as_ref(), |route| self.open_checked(&route))
    }

    /// Makes or empties a regular file inside the root, and opens it for writing.
    pub fn create(&self, path: impl AsRef<Path>) -> Result<File, PathError> {
        self.open_to_write(path.as_ref(), OpenOptions::new().write(true).truncate(true))
    }

    /// Opens a regular file inside the root for writing at its end, and makes it if need be.
    pub fn append(&self, path: impl AsRef<Path>) -> Result<File, PathError> {
        self.open_to_write(path.as_ref(), OpenOptions::new().append(true))
    }

    /// Whether a file or a folder is there. A key counts as missing, or the answer would tell of it.
    pub fn exists(&self, path: impl AsRef<Path>) -> Result<bool, PathError> {
        self.at(path.as_ref(), |route| Ok(self.is_open(&route)))
    }

    /// The names in a folder for which [`Root::exists`] is true, in no order.
    pub fn list(&self, path: impl AsRef<Path>) -> Result<Vec<OsString>, PathError> {
        self.at(path.as_ref(), |route| {
            if !self.is_open(&route) {
                return Err(PathProblem::NotFound);
            }
            if !route.real.is_dir() {
                return Err(PathProblem::Io(io::ErrorKind::NotADirectory.into()));
            }
            let mut names = Vec::new();
            for entry in self.open_folder(self.relative(&route.real))?.entries()? {
                let name = entry?.file_name();
                if self.exists(path.as_ref().join(&name)).unwrap_or(false) {
                    names.push(name);
                }
            }
            Ok(names)
        })
    }

    /// Judges bytes that the caller has read from a real path inside the root, as a walk does.
    pub fn screen(&self, real: &Path, bytes: &[u8]) -> Result<(), Closed> {
        let route = Route {
            real: real.to_owned(),
            links: Vec::new(),
        };
        self.check_route(&route)?;
        self.check_file(&route, real.symlink_metadata().ok().as_ref(), bytes)
    }

    /// Does `work` where a path leads, if it may lead there.
    fn at<T>(
        &self,
        path: &Path,
        work: impl FnOnce(Route) -> Result<T, PathProblem>,
    ) -> Result<T, PathError> {
        let outcome = self.route(path).and_then(work);
        outcome.map_err(|problem| PathError::new(path, problem))
    }

    fn route(&self, path: &Path) -> Result<Route, PathProblem> {
        let route = follow(self.path(), path)?;
        if !route.real.starts_with(self.path()) {
            return Err(PathProblem::Outside);
        }
        self.check_route(&route)?;
        Ok(route)
    }

    fn check_route(&self, route: &Route) -> Result<(), Closed> {
        match &self.guard {
            Some(guard) => guard.check_route(self.path(), route),
            None => Ok(()),
        }
    }

    fn check_file(
        &self,
        route: &Route,
        file: Option<&fs::Metadata>,
        bytes: &[u8],
    ) -> Result<(), Closed> {
        match &self.guard {
            Some(guard) => guard.check_file(self.path(), route, file, bytes),
            None => Ok(()),
        }
    }

    fn open_to_write(&self, path: &Path, options: &mut OpenOptions) -> Result<File, PathError> {
        self.at(path, |route| {
            match self.open_checked(&route) {
                Ok(_) => {}
                Err(PathProblem::NotFound) => self.check_file(&route, None, &[])?,
                Err(problem) => return Err(problem),
            }
            self.open_resolved(&route.real, options.create(true))
        })
    }

    /// Whether something is there that is not closed. A file that cannot be read might be a key.
    fn is_open(&self, route: &Route) -> bool {
        let Ok(found) = route.real.symlink_metadata() else {
            return false;
        };
        if found.is_file() {
            return self.open_checked(route).is_ok();
        }
        // A source's name opens a hidden place to sources alone.
        let inside = || Route {
            real: route.real.join("entry"),
            links: route.links.clone(),
        };
        !is_source(&route.real) || self.check_route(&inside()).is_ok()
    }

    fn open_checked(&self, route: &Route) -> Result<File, PathProblem> {
        let mut file = self.open_resolved(&route.real, OpenOptions::new().read(true))?;
        let mut start = Vec::new();
        (&file).take(SEARCHED_BYTES).read_to_end(&mut start)?;
        self.check_file(route, Some(&file.metadata()?), &start)?;
        file.rewind()?;
        Ok(file)
    }

    /// Opens a regular file at a path that [`Root::route`] gave.
    ///
    /// No link is followed, should one have appeared since. Given the whole path, cap-std would
    /// follow one that stays inside, and that could lead to a closed file. So it gets a name at a time.
    fn open_resolved(&self, path: &Path, options: &mut OpenOptions) -> Result<File, PathProblem> {
        // Merely opening a device or a FIFO can have effects.
        if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(PathProblem::NotAFile);
        }
        let mut names = self.relative(path).iter();
        let name = names.next_back().ok_or(PathProblem::NotAFile)?;
        let folder = self.open_folder(names.as_path())?;
        platform::never_wait(options.follow(FollowSymlinks::No));
        let file = folder.open_with(name, options)?.into_std();
        if !file.metadata()?.is_file() {
            return Err(PathProblem::NotAFile);
        }
        Ok(file)
    }

    fn open_folder(&self, relative: &Path) -> io::Result<Dir> {
        let mut folder = platform::open_root(self.path())?;
        for name in relative {
            folder = folder.open_dir_nofollow(name)?;
        }
        Ok(folder)
    }
}

/// Resolves `..` and symbolic links as the system would, and takes missing parts as written.
fn follow(start: &Path, path: &Path) -> io::Result<Route> {
    fn push_parts(pending: &mut Vec<OsString>, path: &Path) {
        let parts = path.components().filter(|part| *part != Component::CurDir);
        pending.extend(parts.rev().map(|part| part.as_os_str().to_owned()));
    }
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.len() > MAX_PATH_BYTES || bytes.contains(&0) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    let mut resolved = start.to_owned();
    let mut pending = Vec::new();
    let mut links = Vec::new();
    push_parts(&mut pending, path);
    while let Some(part) = pending.pop() {
        if part == ".." {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if let Ok(target) = fs::read_link(&resolved) {
            links.push(resolved.clone());
            if links.len() > MAX_LINKS {
                return Err(platform::too_many_links());
            }
            resolved.pop();
            push_parts(&mut pending, &target);
        }
    }
    Ok(Route {
        real: resolved,
        links,
    })
}

impl PartialEq for Root {
    fn eq(&self, other: &Root) -> bool {
        self.folder == other.folder && self.guard.is_some() == other.guard.is_some()
    }
}

impl Eq for Root {}

impl Hash for Root {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folder.hash(state);
    }
}

// The folder travels as an `OsStr`, because serde refuses a `Path` that is not UTF-8.
impl Serialize for Root {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.folder.as_os_str(), &self.guard).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Root {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Root, D::Error> {
        let (folder, guard) = <(OsString, _)>::deserialize(deserializer)?;
        let folder = PathBuf::from(folder).into();
        Ok(Root { folder, guard })
    }
}
