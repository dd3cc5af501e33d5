//! Installing a package and what it depends on: fetch, checksum, check, and only then write.

use std::path::{Path, PathBuf};

use sno_files::address::local_folder;
use sno_syntax::Code;

use crate::contents::Contents;
use crate::registry::ARCHIVE_TIMEOUT;
use crate::selection::Purpose;
use crate::verify::Stage;
use crate::{
    Catalog, Error, MANIFEST_FILE, Name, Package, Place, Registry, Release, Request, Result, Store,
    archive, bundled, disk, fetch, verify,
};

const MAX_DEPENDENCY_DEPTH: usize = 32;
const MAX_CHECKSUM_BYTES: u64 = 4 << 10;

/// Where a package is to come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PackageSource {
    Named(Request),
    /// A package's folder, or an archive.
    Path(PathBuf),
    Url(String),
}

impl PackageSource {
    /// Reads `NAME[@VERSION]`, a path or a URL. A bare word is a path when it names a package's
    /// folder, unless it is a bundled package's name.
    pub fn parse(text: &str) -> Result<Self> {
        let path = Path::new(text);
        let is_bundled = text.parse().is_ok_and(|name| bundled::has(&name));
        let looks_like_path = text.contains('/')
            || text.starts_with('.')
            || text.ends_with(".tar.gz")
            || text.ends_with(".tgz");
        if sno_web::is_url(text) {
            Ok(Self::Url(text.to_owned()))
        } else if looks_like_path || !is_bundled && path.join(MANIFEST_FILE).exists() {
            Ok(Self::Path(
                local_folder(text).unwrap_or_else(|_| text.into()),
            ))
        } else {
            text.parse().map(Self::Named)
        }
    }
}

/// A package that is now installed.
#[derive(Clone, Debug)]
pub struct Added {
    pub package: Package,
    /// False when it was there already.
    pub is_new: bool,
}

/// It needs the checker's stack.
pub struct Installer<'a> {
    store: &'a Store,
    registry: Option<&'a Registry>,
    releases: Option<Result<Vec<Release>>>,
    /// The packages that wait for their dependencies, outermost first.
    waiting: Vec<Name>,
    /// Whether to replace an installed version that has other contents.
    pub replace: bool,
    /// Everything that was installed or found installed, dependencies first.
    pub added: Vec<Added>,
    pub warnings: Vec<String>,
}

impl<'a> Installer<'a> {
    pub fn new(store: &'a Store, registry: Option<&'a Registry>) -> Self {
        Self {
            store,
            registry,
            releases: None,
            waiting: Vec::new(),
            replace: false,
            added: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Installs a package. `sha256` is the checksum that its archive must have.
    pub fn add(&mut self, source: &PackageSource, sha256: Option<&str>) -> Result<Package> {
        let contents = match source {
            PackageSource::Url(url) => download(url, sha256)?,
            PackageSource::Path(path) if !path.is_dir() => read_archive(path, sha256)?,
            _ if sha256.is_some() => {
                return Err(Error::new(
                    Code::BadArgument,
                    "--sha256 goes with the path or URL of an archive",
                    "Leave it out: a registry lists its own checksums, and a folder has none.",
                ));
            }
            PackageSource::Path(folder) => {
                Contents::select(folder, self.store, Purpose::Installing)?
            }
            PackageSource::Named(request) => self.fetch(request)?,
        };
        let stage = match source {
            PackageSource::Path(path) if path.is_dir() => Stage::Draft,
            _ => Stage::Published,
        };
        let installed = self.install(&contents, stage);
        installed.map_err(|error| contents.explain(error))
    }

    /// Installs a package only if no installed version will do.
    pub fn ensure(&mut self, request: &Request) -> Result<()> {
        if self.store.find(request)?.is_none() {
            let contents = self.fetch(request)?;
            self.install(&contents, Stage::Published)?;
        }
        Ok(())
    }

    fn install(&mut self, contents: &Contents, stage: Stage) -> Result<Package> {
        let manifest = contents.manifest()?;
        let package = &manifest.package;
        if self.waiting.contains(&package.name) || self.waiting.len() == MAX_DEPENDENCY_DEPTH {
            return Err(self.endless_chain(&package.name));
        }
        self.waiting.push(package.name.clone());
        let outcome = manifest
            .dependencies
            .requests()
            .try_for_each(|request| self.ensure(&request));
        self.waiting.pop();
        outcome?;
        self.warnings
            .extend(verify::verify(contents, &manifest, self.store, stage)?);
        let is_new = self.store.put(package, contents, self.replace)?;
        self.added.push(Added {
            package: package.clone(),
            is_new,
        });
        Ok(manifest.package)
    }

    fn endless_chain(&self, last: &Name) -> Error {
        let chain: Vec<_> = self
            .waiting
            .iter()
            .chain([last])
            .map(Name::as_str)
            .collect();
        Error::new(
            Code::BadPackage,
            format!(
                "The dependencies go round in a circle, or too deep: {}",
                chain.join(" -> ")
            ),
            "Move what these packages share into one that depends on none of them.",
        )
    }

    /// The highest version that will do, from wherever it is nearest.
    fn fetch(&mut self, request: &Request) -> Result<Contents> {
        let registry = self.registry;
        let listed = self
            .releases
            .get_or_insert_with(|| registry.map_or(Ok(Vec::new()), Registry::releases));
        let releases = listed.as_deref().unwrap_or_default();
        let catalog = Catalog::new(self.store, releases)?;
        let Some(best) = catalog.best(request) else {
            let unreachable = listed.as_ref().err().cloned();
            return Err(unreachable.unwrap_or_else(|| not_found(request, &catalog, registry)));
        };
        if let Err(error) = &listed {
            self.warnings
                .push(format!("The registry was left out. {error}"));
        }
        let id = best.package.id();
        let mut sources = bundled::all()?.into_iter();
        let built_in =
            sources.find(|one| one.manifest().is_ok_and(|found| found.package.id() == id));
        let release = releases.iter().find(|release| release.package.id() == id);
        // Replacing mends a damaged copy, so it goes back to the source when there is one.
        let prefers_source = self.replace || best.place != Place::Installed;
        match (built_in, registry.zip(release)) {
            (Some(contents), _) if prefers_source => Ok(contents),
            (_, Some((registry, release))) if prefers_source => registry.download(release),
            _ => Contents::read(&self.store.folder().join(id)),
        }
    }
}

fn not_found(request: &Request, catalog: &Catalog, registry: Option<&Registry>) -> Error {
    let versions = catalog.versions(&request.name);
    let similar = catalog.search(request.name.as_str());
    let hint = match (similar.first(), registry) {
        _ if !versions.is_empty() => format!("Its versions are {}.", versions.join(", ")),
        (Some(one), _) => format!(
            "Did you mean {}? `sno pkg search` lists them all.",
            one.package.name
        ),
        (None, Some(_)) => "`sno pkg search` lists what the registry has.".to_owned(),
        (None, None) => "No registry is configured. Give a path or a URL, or set SNO_REGISTRY. \
                         `sno pkg search` lists the bundled packages."
            .to_owned(),
    };
    Error::new(
        Code::NotFound,
        format!("There is no package {request}"),
        hint,
    )
}

fn read_archive(path: &Path, sha256: Option<&str>) -> Result<Contents> {
    let label = path.display().to_string();
    let bytes = disk::read(path, archive::MAX_BYTES)?;
    let beside = archive::checksum_path(path);
    if let Some(expected) = sha256 {
        archive::check_sum(&bytes, expected, &label)?;
    } else if beside.exists() {
        let line = disk::read(&beside, MAX_CHECKSUM_BYTES)?;
        archive::check_sum(&bytes, disk::decode(&line).text(), &label)?;
    }
    archive::read(&bytes, &label)
}

fn download(url: &str, sha256: Option<&str>) -> Result<Contents> {
    let label = sno_web::url_label(url);
    let bytes = fetch::get(url, archive::MAX_BYTES, ARCHIVE_TIMEOUT)?;
    let expected = match sha256 {
        Some(given) => given.to_owned(),
        None => download_checksum(url).map_err(|cause| {
            Error::new(
                Code::ChecksumMissing,
                format!("{label} has no checksum to be held to. {cause}"),
                format!(
                    "Pass the one that its author gives with --sha256. What arrived has {}.",
                    sno_web::sha256(&bytes)
                ),
            )
        })?,
    };
    archive::check_sum(&bytes, &expected, &label)?;
    archive::read(&bytes, &label)
}

fn download_checksum(url: &str) -> Result<String> {
    let (path, query) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    let line = fetch::get(
        &format!("{path}.sha256{query}"),
        MAX_CHECKSUM_BYTES,
        ARCHIVE_TIMEOUT,
    )?;
    Ok(disk::decode(&line).text().to_owned())
}
