//! A registry: a folder, on disk or behind a URL, with `index.json` and the archives that it lists.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sno_files::address::local_folder;
use sno_syntax::Code;

use crate::contents::Contents;
use crate::{Error, Package, Packed, Result, archive, disk, fetch};

const INDEX_FILE: &str = "index.json";
/// Publishers take turns on this file. It also marks the folder as a registry.
const LOCK_FILE: &str = ".index.lock";
const FORMAT: u32 = 1;
const MAX_INDEX_BYTES: u64 = 16 << 20;
const INDEX_TIMEOUT: Duration = Duration::from_secs(15);
pub(crate) const ARCHIVE_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Registry {
    Folder(PathBuf),
    Url(String),
}

/// One version of one package, as an index lists it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    #[serde(flatten)]
    pub package: Package,
    /// The archive's path below the registry.
    pub archive: String,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    packages: Vec<Release>,
}

impl Registry {
    /// `location` names the folder, or the index in it.
    pub fn new(location: &str) -> Self {
        let folder = location.strip_suffix(INDEX_FILE).unwrap_or(location);
        if sno_web::is_url(folder) {
            Self::Url(folder.trim_end_matches('/').to_owned())
        } else {
            Self::Folder(local_folder(folder).unwrap_or_else(|_| folder.into()))
        }
    }

    pub fn releases(&self) -> Result<Vec<Release>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let label = self.label(INDEX_FILE);
        let bytes = self
            .get(INDEX_FILE, MAX_INDEX_BYTES, INDEX_TIMEOUT)
            .map_err(|cause| Error {
                code: Code::RegistryUnavailable,
                hint: "Check `packages.registry` in config.toml, or SNO_REGISTRY.".to_owned(),
                ..cause
            })?;
        let file = disk::decode(&bytes);
        let invalid = |cause: serde_json::Error| {
            Error::new(
                Code::BadRegistry,
                format!("{label} is not a registry's index: {cause}"),
                "Restore the index. Or move it away, and run `sno pkg pack --registry DIR` for \
                 each package.",
            )
        };
        let Versioned { format } = serde_json::from_str(file.text()).map_err(invalid)?;
        if format > FORMAT {
            return Err(Error::newer_format(&label, format, FORMAT));
        }
        let index: Index = serde_json::from_str(file.text()).map_err(invalid)?;
        Ok(index.packages)
    }

    /// Fetches a release, and makes sure that it is what the index promised.
    pub(crate) fn download(&self, release: &Release) -> Result<Contents> {
        let wrong = |problem: String| {
            Error::new(
                Code::BadRegistry,
                format!(
                    "The registry's entry for {} {problem}",
                    release.package.id()
                ),
                "Ask the registry's keeper to publish it again with `sno pkg pack --registry DIR`.",
            )
        };
        if !is_plain_path(&release.archive) {
            return Err(wrong(format!(
                "points outside the registry, at {:?}",
                release.archive
            )));
        }
        let label = self.label(&release.archive);
        let bytes = self.get(&release.archive, archive::MAX_BYTES, ARCHIVE_TIMEOUT)?;
        archive::check_sum(&bytes, &release.sha256, &label)?;
        let contents = archive::read(&bytes, &label)?;
        let found = contents.manifest()?.package;
        if found.id() != release.package.id() {
            return Err(wrong(format!("holds {}", found.id())));
        }
        if found.capabilities != release.package.capabilities {
            return Err(wrong(
                "lists other capabilities than the package declares".to_owned(),
            ));
        }
        Ok(contents)
    }

    fn get(&self, path: &str, max_bytes: u64, timeout: Duration) -> Result<Vec<u8>> {
        match self {
            Self::Folder(folder) => disk::read(&folder.join(path), max_bytes),
            Self::Url(base) => fetch::get(&format!("{base}/{path}"), max_bytes, timeout),
        }
    }

    fn label(&self, path: &str) -> String {
        match self {
            Self::Folder(folder) => folder.join(path).display().to_string(),
            Self::Url(base) => sno_web::url_label(&format!("{base}/{path}")),
        }
    }
}

fn is_plain_path(path: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.+@".contains(c);
    path.split('/')
        .all(|part| !part.is_empty() && !part.starts_with('.') && part.chars().all(is_plain))
}

pub(crate) fn is_at(folder: &Path) -> bool {
    folder.join(LOCK_FILE).exists()
}

/// Adds a package to the registry in a folder, which is made if need be. A published version
/// never changes.
pub fn publish(packed: &Packed, folder: &Path) -> Result<PathBuf> {
    disk::create_dir(folder)?;
    let lock_path = folder.join(LOCK_FILE);
    let _lock = File::create(&lock_path)
        .and_then(|file| file.lock().map(|()| file))
        .map_err(|cause| Error::io("lock", &lock_path, cause))?;
    let index_path = folder.join(INDEX_FILE);
    let mut packages = Vec::new();
    if index_path.exists() {
        packages = Registry::Folder(folder.to_owned()).releases()?;
    }
    let id = packed.package.id();
    let earlier = packages
        .iter()
        .position(|release| release.package.id() == id);
    if earlier.is_some_and(|position| packages.remove(position).sha256 != packed.sha256) {
        return Err(Error::new(
            Code::AlreadyExists,
            format!("{} already has {id}, with other contents", folder.display()),
            "Raise `version` in sno.toml.",
        ));
    }
    let path = match earlier {
        Some(_) => packed.overwrite(folder)?,
        None => packed.save(folder)?,
    };
    packages.push(Release {
        package: packed.package.clone(),
        archive: packed.file_name(),
        sha256: packed.sha256.clone(),
    });
    packages.sort_by_cached_key(|Release { package, .. }| {
        (package.name.clone(), package.version.clone())
    });
    let index = Index {
        format: FORMAT,
        packages,
    };
    let text = serde_json::to_string_pretty(&index)
        .map_err(|cause| Error::io("write", &index_path, cause))?;
    let _turn = disk::Turn::take(folder);
    disk::write(&index_path, (text + "\n").as_bytes())?;
    Ok(path)
}
