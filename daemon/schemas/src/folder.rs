//! A configured folder, and the paths that stay inside it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sno_config::GivenPath;
use sno_files::{PathProblem, Policy, Root, Walk};

/// How many files and folders one listing looks at.
const MAX_ENTRIES: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Folder {
    /// As it was configured, with one closing slash.
    prefix: String,
    pub path: PathBuf,
    /// The folder that the user chose: this one, or else the project.
    chosen: PathBuf,
    pub(crate) policy: Option<Policy>,
    guarded: OnceLock<Option<Root>>,
}

pub(crate) enum Missing {
    /// The path is blank or absolute, leaves the folder, or is closed.
    Outside,
    NotFound,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// Relative paths, the shallowest first.
    pub files: Vec<String>,
    pub folders: Vec<PathBuf>,
    pub truncated: bool,
}

impl Folder {
    /// The configured folder, else `libs/synesthetic-schemas/NAME` under the root.
    pub(crate) fn choose(
        configured: Option<&GivenPath>,
        root: Option<&Path>,
        name: &str,
    ) -> Option<Self> {
        if let Some(GivenPath { given, absolute }) = configured {
            let prefix = format!("{}/", given.trim_end_matches('/'));
            return Some(Self::new(prefix, absolute.clone(), absolute));
        }
        let prefix = format!("libs/synesthetic-schemas/{name}/");
        let path = root?.join(&prefix);
        Some(Self::new(prefix, path, root?))
    }

    fn new(prefix: String, path: PathBuf, chosen: &Path) -> Self {
        Self {
            prefix,
            path,
            chosen: chosen.to_owned(),
            policy: None,
            guarded: OnceLock::new(),
        }
    }

    /// A link of the project may lead to this folder, so each name counts that is not on the way
    /// to the chosen one.
    pub(crate) fn guarded(&self) -> Option<&Root> {
        let guarded = self.guarded.get_or_init(|| {
            let policy = self.policy.clone()?;
            let chosen = self.chosen.canonicalize().ok()?;
            let real = self.path.canonicalize().unwrap_or_else(|_| chosen.clone());
            let shared = chosen.ancestors().find(|folder| real.starts_with(folder))?;
            Some(Root::from_resolved(shared).guarded(policy))
        });
        guarded.as_ref()
    }

    fn is_hidden(&self, path: &Path) -> bool {
        let refusal = self.guarded().and_then(|root| root.locate(path).err());
        refusal.is_some_and(|error| matches!(error.problem, PathProblem::Closed(_)))
    }

    /// Opens a file that was found or listed.
    pub(crate) fn open(&self, relative: &str) -> io::Result<File> {
        let path = self.path.join(relative);
        let opened = match self.guarded() {
            Some(root) => root.open(path),
            None => Root::new(&self.path)?.open(relative),
        };
        opened.map_err(|error| match error.problem {
            PathProblem::Io(cause) => cause,
            problem => io::Error::other(sno_files::PathError::new(relative.as_ref(), problem)),
        })
    }

    /// A folder whose files are never listed to a client.
    pub(crate) fn at(path: &Path, guarded: Option<Root>) -> Self {
        Self {
            guarded: guarded.into(),
            ..Self::new(String::new(), path.to_owned(), path)
        }
    }

    pub fn exists(&self) -> bool {
        self.path.is_dir()
    }

    /// A file's path as the lists show it.
    pub(crate) fn listed(&self, relative: &str) -> String {
        format!("{}{relative}", self.prefix)
    }

    /// Finds the file that a client means by a path from a list, or by one within the folder.
    /// Gives the latter.
    pub(crate) fn find(&self, asked: &str, suffix: &str) -> Result<String, Missing> {
        let look = |path: &str| {
            let mut relative = normalise(path).ok_or(Missing::Outside)?;
            if !relative.ends_with(suffix) {
                relative += suffix;
            }
            self.file(&relative).map(|_| relative)
        };
        match asked.strip_prefix(&self.prefix).map(look) {
            Some(Err(Missing::NotFound)) => look(asked).map_err(|_| Missing::NotFound),
            Some(answer) => answer,
            None => look(asked),
        }
    }

    /// The real path of a regular file, which no symbolic link may lead out of the folder.
    pub(crate) fn file(&self, relative: &str) -> Result<PathBuf, Missing> {
        let path = self.path.join(relative);
        if self.is_hidden(&path) {
            return Err(Missing::Outside);
        }
        if !path.exists() {
            return Err(Missing::NotFound);
        }
        let root = Root::new(&self.path).map_err(|_| Missing::NotFound)?;
        match root.locate(relative).map_err(|error| error.problem) {
            Ok(file) if file.is_file() => Ok(file),
            Err(PathProblem::Outside) => Err(Missing::Outside),
            _ => Err(Missing::NotFound),
        }
    }

    /// The `.json` files that [`Folder::file`] accepts, down to `depth`.
    pub(crate) fn list(&self, depth: usize) -> Listing {
        let mut listing = Listing::default();
        let mut walk = Walk::all(&self.path);
        for _ in 0..MAX_ENTRIES {
            let Some(entry) = walk.next() else {
                break;
            };
            let path = self.path.join(&entry.path);
            if entry.kind.is_dir() {
                if entry.path.iter().count() >= depth {
                    walk.skip_folder();
                }
                listing.folders.push(path);
            } else if let Some(relative) = entry.path.to_str()
                && relative.ends_with(".json")
                && (entry.kind.is_file() || self.file(relative).is_ok())
                && !self.is_hidden(&path)
            {
                listing.files.push(relative.to_owned());
            }
        }
        listing.truncated = walk.next().is_some();
        listing.files.sort_by_key(|file| file.matches('/').count());
        listing
    }

    /// The names of its schemas, and whether it has more entries than were looked at.
    pub(crate) fn schema_names(&self) -> (Vec<String>, bool) {
        let listing = self.list(1);
        let names = listing.files.iter().filter_map(|file| {
            let name = file.strip_suffix(crate::validate::SCHEMA_SUFFIX)?;
            (!name.is_empty()).then(|| name.to_owned())
        });
        let mut names: Vec<String> = names.collect();
        names.sort();
        (names, listing.truncated)
    }
}

/// `path` without `.` and `..`, or `None` if it is blank or absolute or climbs out.
pub(crate) fn normalise(path: &str) -> Option<String> {
    if path.trim().is_empty() || path.starts_with('/') || path.contains('\0') {
        return None;
    }
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = kept.pop()?,
            name => kept.push(name),
        }
    }
    Some(kept.join("/"))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
