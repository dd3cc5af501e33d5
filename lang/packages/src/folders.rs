//! Dependencies on folders, which are used where they lie and never installed.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use sno_syntax::Code;

use crate::contents::missing;
use crate::{ENTRY_FILE, Error, MANIFEST_FILE, Manifest, Package, Project, Request, Result};

/// `name = { path = "../folder" }`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderRequest {
    pub request: Request,
    /// As written, from the folder of the manifest.
    pub path: PathBuf,
}

/// A package in its author's folder.
#[derive(Clone, Debug)]
pub struct Linked {
    pub package: Package,
    pub project: Project,
}

impl Linked {
    /// The package in a folder, whatever it is called.
    pub fn open(folder: &Path) -> Result<Linked> {
        let label = folder.display().to_string();
        Linked::of(project_in(folder, &label)?, &label)
    }

    fn of(project: Project, label: &str) -> Result<Linked> {
        let package = Manifest::read(project.manifest_path())?.package;
        if !project.folder().join(ENTRY_FILE).is_file() {
            return Err(missing(ENTRY_FILE, label));
        }
        Ok(Linked { package, project })
    }

    /// The way to its folder, as the manifest of another project would write it.
    pub fn path_from(&self, project: &Project) -> PathBuf {
        let (from, to) = (project.folder(), self.project.folder());
        let is_shared = |(a, b): &(Component, Component)| a == b;
        let shared = from.components().zip(to.components());
        let shared = shared.take_while(is_shared).count();
        let up = from.components().skip(shared).map(|_| Component::ParentDir);
        let path: PathBuf = up.chain(to.components().skip(shared)).collect();
        if path == Path::new("") {
            return PathBuf::from(".");
        }
        path
    }
}

impl FolderRequest {
    /// Where the path leads from the project that names it. Nothing is read.
    pub fn folder(&self, from: &Project) -> PathBuf {
        from.folder().join(&self.path)
    }

    /// Finds the manifest in the folder, and does not read it yet.
    pub fn project(&self, folder: &Path) -> Result<Project> {
        project_in(folder, &self.to_string())
    }

    /// The package of that manifest, if it is the one that was asked for.
    pub fn accept(&self, project: Project) -> Result<Linked> {
        let linked = Linked::of(project, &self.to_string())?;
        let Package { name, version, .. } = &linked.package;
        let wanted = &self.request;
        let hint = if *name != wanted.name {
            format!(
                "Write `{name}` under [dependencies] and in the `import`, or name another folder."
            )
        } else if !wanted.requirement.accepts(version) {
            "Change the `version` beside its `path`, or leave that out.".to_owned()
        } else {
            return Ok(linked);
        };
        let (path, found) = (&self.path, linked.package.id());
        let message = format!("The folder {path:?} holds the package {found}, and not {wanted}");
        Err(Error::new(Code::BadPackage, message, hint))
    }

    pub fn open(&self, from: &Project) -> Result<Linked> {
        self.accept(self.project(&self.folder(from))?)
    }

    /// The error for a package that is to leave its author's folder with this dependency.
    pub(crate) fn refusal_to_copy(&self, package: &Package) -> Error {
        let name = &self.request.name;
        Error::new(
            Code::BadPackage,
            format!(
                "{} cannot be packed or installed, because it takes {name} from the folder {:?}",
                package.id(),
                self.path
            ),
            format!(
                "A copy would not have that folder. Publish or install {name}, and ask for it by \
                 version. Or use this package where it lies, with `sno pkg add --path`."
            ),
        )
    }
}

/// Starts a sentence about it.
impl std::fmt::Display for FolderRequest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (path, name) = (&self.path, &self.request.name);
        write!(formatter, "The folder {path:?} of the dependency {name}")
    }
}

impl Project {
    /// The packages in the folders that it depends on, and in theirs. Each comes once.
    pub fn linked(&self) -> Result<Vec<Linked>> {
        let mut seen = BTreeSet::from([self.folder().to_owned()]);
        let (mut pending, mut found) = (VecDeque::from([self.clone()]), Vec::new());
        while let Some(project) = pending.pop_front() {
            for request in project.dependencies()?.folders() {
                let linked = request.open(&project).map_err(|mut error| {
                    let manifest = project.manifest_path().display();
                    error.hint += &format!(" It is named in {manifest}.");
                    error
                })?;
                if seen.insert(linked.project.folder().to_owned()) {
                    pending.push_back(linked.project.clone());
                    found.push(linked);
                }
            }
        }
        Ok(found)
    }
}

/// `label` is what errors call the folder.
fn project_in(folder: &Path, label: &str) -> Result<Project> {
    let hint = "Name the folder that holds the package's sno.toml, with `/` between the parts. In a \
                manifest, a path starts at that manifest's own folder.";
    let real = folder.canonicalize().map_err(|cause| match cause.kind() {
        std::io::ErrorKind::NotFound => {
            Error::new(Code::NotFound, format!("{label} does not exist"), hint)
        }
        _ => Error::io("open", folder, cause),
    })?;
    if !real.is_dir() {
        let message = format!("{label} is a file");
        return Err(Error::new(Code::NotAPackage, message, hint));
    }
    Project::find(&real, Some(&real)).ok_or_else(|| missing(MANIFEST_FILE, label))
}
