//! The installed packages, each in `packages/<name>@<version>/` under the home folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use semver::Version;
use sno_files::{DRAFT_PREFIX, sync_folder};
use sno_platform::fs::{create_private_dir, exchange};
use sno_syntax::Code;
use tempfile::TempDir;

use crate::contents::Contents;
use crate::disk::Turn;
use crate::{ENTRY_FILE, Error, MANIFEST_FILE, Manifest, Name, Package, Request, Result, bundled};

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Installed {
    pub name: Name,
    pub version: Version,
    pub folder: PathBuf,
}

impl Installed {
    /// `name@version`
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }

    /// The file that `import` loads.
    pub fn entry(&self) -> PathBuf {
        self.folder.join(ENTRY_FILE)
    }

    pub fn manifest(&self) -> Result<Manifest> {
        Manifest::read(&self.folder.join(MANIFEST_FILE))
    }

    /// The manifest, if the package can be imported.
    pub fn usable(&self) -> Result<Manifest> {
        let damaged = |cause: &str| {
            Error::new(
                Code::BadPackage,
                format!("The installed {} is damaged: {cause}", self.id()),
                "Add it again from its name, folder or archive, with `sno pkg add --force`.",
            )
        };
        match self.manifest() {
            Ok(manifest) if self.entry().is_file() => Ok(manifest),
            Ok(_) => Err(damaged(&format!("it has no {ENTRY_FILE}"))),
            Err(error) if error.code == Code::NewerFormat => Err(error),
            Err(error) => Err(damaged(&error.message)),
        }
    }

    /// Fails if a newer sno installed it, and not if it is merely damaged.
    fn require_known_format(&self) -> Result<()> {
        match self.manifest() {
            Err(error) if error.code == Code::NewerFormat => Err(error),
            _ => Ok(()),
        }
    }

    fn at(folder: PathBuf) -> Option<Self> {
        let (name, version) = folder.file_name()?.to_str()?.split_once('@')?;
        let (name, version) = (name.parse().ok()?, version.parse().ok()?);
        Some(Self {
            name,
            version,
            folder,
        })
    }
}

impl Store {
    pub fn new(home: &Path) -> Self {
        let folder = home.join("packages");
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Every installed version, by name and then from lowest to highest.
    pub fn list(&self) -> Result<Vec<Installed>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| Error::io("read", &self.folder, cause))?,
        };
        let folders = entries.flatten().map(|entry| entry.path());
        let mut installed: Vec<_> = folders.filter_map(Installed::at).collect();
        installed.sort();
        Ok(installed)
    }

    /// The highest installed version that will do.
    pub fn find(&self, request: &Request) -> Result<Option<Installed>> {
        let mut installed = self.list()?.into_iter();
        Ok(installed.rfind(|one| request.accepts(&one.name, &one.version)))
    }

    /// The same, if it can be imported, or else the error that says how to get one.
    pub fn require(&self, request: &Request) -> Result<Installed> {
        let found = self
            .find(request)?
            .ok_or_else(|| self.not_installed(request))?;
        found.usable().map(|_| found)
    }

    fn not_installed(&self, request: &Request) -> Error {
        let installed = self.list().unwrap_or_default();
        let others = installed.iter().filter(|one| one.name == request.name);
        let others: Vec<_> = others.map(|one| one.version.to_string()).collect();
        let mut message = format!("The package {request} is not installed");
        let mut hint = format!("Run `{}`.", request.install_command());
        if !others.is_empty() {
            message += &format!(" (installed: {})", others.join(", "));
        } else if !bundled::has(&request.name) {
            hint += &format!(
                " For a file of the project, write \"{}.sno\"; the library needs no import.",
                request.name
            );
        }
        Error::new(Code::ImportNotFound, message, hint)
    }

    /// Makes a package appear whole or not at all. Gives false when it was there already.
    pub(crate) fn put(&self, package: &Package, files: &Contents, replace: bool) -> Result<bool> {
        let target = self.folder.join(package.id());
        let failed = |cause| Error::io("write", &target, cause);
        create_private_dir(&self.folder).map_err(failed)?;
        let _turn = Turn::take(&self.folder);
        let present = Installed::at(target.clone()).filter(|one| one.folder.is_dir());
        if let Some(present) = &present {
            if Contents::read(&target).is_ok_and(|found| files.are_in(&found)) {
                return Ok(false);
            }
            present.require_known_format()?;
            if !replace {
                return Err(Error::new(
                    Code::AlreadyExists,
                    format!("{} is already installed, with other contents", package.id()),
                    "Raise `version` in its sno.toml, or pass --force to replace it.",
                ));
            }
        }
        let draft = TempDir::with_prefix_in(DRAFT_PREFIX, &self.folder).map_err(failed)?;
        let staged = draft.path().join("package");
        files.write(&staged)?;
        match present {
            Some(_) => exchange(&staged, &target),
            None => fs::rename(&staged, &target),
        }
        .map_err(failed)?;
        sync_folder(&self.folder);
        Ok(true)
    }

    /// Removes every version that the request covers, unless an installed package needs one.
    pub fn remove(&self, request: &Request, force: bool) -> Result<Vec<Installed>> {
        let _turn = Turn::take(&self.folder);
        let (removed, kept): (Vec<_>, Vec<_>) =
            (self.list()?.into_iter()).partition(|one| request.accepts(&one.name, &one.version));
        if removed.is_empty() {
            return Err(Error {
                code: Code::NotFound,
                hint: "`sno pkg list` shows what is installed.".to_owned(),
                ..self.not_installed(request)
            });
        }
        if !force && let Some(dependent) = first_dependent(&removed, &kept) {
            return Err(Error::new(
                Code::StillNeeded,
                format!("{} depends on {}", dependent.id(), request.name),
                format!("Remove {} first, or pass --force.", dependent.name),
            ));
        }
        // Nothing is made here, so that a full disk can be given room.
        for one in &removed {
            let draft = self.folder.join(format!("{DRAFT_PREFIX}{}", one.id()));
            fs::rename(&one.folder, &draft)
                .map_err(|cause| Error::io("remove", &one.folder, cause))?;
            sync_folder(&self.folder);
            fs::remove_dir_all(draft).ok();
        }
        Ok(removed)
    }
}

/// A kept package with a dependency that only the removed ones meet.
fn first_dependent<'a>(removed: &[Installed], kept: &'a [Installed]) -> Option<&'a Installed> {
    let meets = |all: &[Installed], request: &Request| {
        all.iter()
            .any(|one| request.accepts(&one.name, &one.version))
    };
    let is_lost = |request: Request| meets(removed, &request) && !meets(kept, &request);
    kept.iter().find(|one| {
        one.manifest()
            .is_ok_and(|manifest| manifest.dependencies.requests().any(is_lost))
    })
}
