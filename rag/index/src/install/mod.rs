//! Installing a model and a pack.
//!
//! A version is put together in a staging folder, tried, renamed into place, and only then made
//! current by replacing one link. Whenever this stops, the link points at a whole version.

mod archive;
mod fetch;
pub(crate) mod files;
mod installed;
mod status;
mod web;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sno_config::Home;
use sno_embed::Embedder;
use sno_syntax::Code;

pub use fetch::pack as fetch_pack;
pub use installed::{Installed, ModelRecord, PackRecord, Record};
pub(crate) use installed::{LinkStamp, link_stamp};
pub use status::{ModelStatus, Status, status};

use crate::chunk::outline::slug;
use crate::error::io_error;
use crate::library::{self, Library};
use crate::{Error, Observer, Result, Unobserved, digest, lock, pack};
use installed::{CURRENT, FORMAT, MODEL, PACK, RECORD, VERSIONS};

pub const DEFAULT_MODEL: &str = "minishlab/potion-base-8M";
/// For when the default cannot be had.
pub const FALLBACK_MODEL: &str = "Xenova/all-MiniLM-L6-v2";

const STAGING: &str = ".staging";
const NEXT_LINK: &str = ".next";
/// Beside the versions, so that removing them all leaves it in place.
const LOCK: &str = "models/embed.lock";

/// Holds the lock that lets one process at a time change the installation.
pub struct Installer<'a> {
    home: &'a Home,
    versions: PathBuf,
    observer: &'a dyn Observer,
    _lock: File,
}

/// What an installation came to.
pub struct Installation {
    pub installed: Installed,
    /// False when the same files were installed already.
    pub is_new: bool,
}

impl<'a> Installer<'a> {
    /// Waits for any other installer.
    pub fn new(home: &'a Home, observer: &'a dyn Observer) -> Result<Installer<'a>> {
        let versions = home
            .create_dir(VERSIONS)
            .map_err(io_error("make a folder in", home.path()))?;
        let path = home.join(LOCK);
        let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
        let _lock = locked.map_err(io_error("lock", &path))?;
        Ok(Installer {
            home,
            versions,
            observer,
            _lock,
        })
    }

    /// Whichever of the two is not given stays as it is.
    pub fn install(&self, model: Option<&str>, pack: Option<&str>) -> Result<Installation> {
        let [model, pack] = [model, pack].map(|given| given.map(fetch::origin_of));
        self.install_from(model.as_deref(), pack.as_deref())
    }

    /// Fetches both again from where they came.
    pub fn update(&self) -> Result<Installation> {
        let Some(Installed { record, .. }) = Installed::current(self.home)? else {
            return Err(Error::new(
                Code::RagIndexMissing,
                "No model or pack is installed",
                "Run `sno rag install`.",
            ));
        };
        let model = record.model.as_ref().map(|model| &*model.origin);
        self.install_from(model, record.pack.as_ref().map(|pack| &*pack.origin))
    }

    /// Returns whether anything was installed.
    pub fn remove(&self) -> Result<bool> {
        let link = self.versions.join(CURRENT);
        let was_installed = link.symlink_metadata().is_ok();
        delete(&link).map_err(io_error("remove", &link))?;
        self.prune(&[]);
        Ok(was_installed)
    }

    fn install_from(&self, model: Option<&str>, pack: Option<&str>) -> Result<Installation> {
        let old = match Installed::current(self.home) {
            Err(error) if error.code == Code::NewerFormat => return Err(error),
            readable => readable.ok().flatten(),
        };
        let staging = self.versions.join(STAGING);
        let cleared = delete(&staging).and_then(|()| fs::create_dir(&staging));
        cleared.map_err(io_error("make", &staging))?;
        let outcome = self
            .stage(&staging, old.as_ref(), model, pack)
            .and_then(|record| {
                let is_new = old.as_ref().is_none_or(|old| old.record != record);
                let folder = self
                    .make_current(&staging, &record)
                    .map_err(io_error("install into", &self.versions))?;
                let installed = Installed { folder, record };
                Ok(Installation { installed, is_new })
            });
        delete(&staging).ok();
        outcome
    }

    fn stage(
        &self,
        staging: &Path,
        old: Option<&Installed>,
        model: Option<&str>,
        pack: Option<&str>,
    ) -> Result<Record> {
        let mut new = Installed {
            folder: staging.to_owned(),
            record: Record {
                format_version: FORMAT,
                model: old.and_then(|old| old.record.model.clone()),
                pack: old.and_then(|old| old.record.pack.clone()),
            },
        };
        let kept = |part: &str| old.map(|old| old.folder.join(part).display().to_string());
        let (model_folder, pack_folder) = (staging.join(MODEL), staging.join(PACK));
        match (pack, kept(PACK).filter(|_| new.record.pack.is_some())) {
            (Some(origin), _) => new.record.pack = Some(self.stage_pack(origin, &pack_folder)?),
            (None, Some(kept)) => fetch::pack(&kept, &pack_folder, &Unobserved)?,
            (None, None) => {}
        }
        let embedder = if let Some(origin) = model {
            fetch::model(origin, &model_folder, self.observer)?;
            let embedder =
                Embedder::load(&model_folder).map_err(|cause| fetch::bad_model(origin, cause))?;
            new.record.model = Some(ModelRecord {
                origin: origin.to_owned(),
                kind: embedder.kind().as_str().to_owned(),
                dimensions: embedder.dimensions(),
                fingerprint: embedder.fingerprint().to_owned(),
            });
            Some(embedder)
        } else {
            if let Some(kept) = kept(MODEL).filter(|_| new.record.model.is_some()) {
                fetch::model(&kept, &model_folder, &Unobserved)?;
            }
            Installed::embedder_of(Some(&new))?
        };
        // The vectors are made now, so that a running daemon changes over in one step.
        if let Some(old) = old {
            fs::copy(library::stored_in(&old.folder), library::stored_in(staging)).ok();
        }
        let library = Library::of(Some(&new), embedder.map(Arc::new), self.observer)?;
        if let Some(problem) = library.problems.first() {
            return Err(problem.clone());
        }
        lock(&library.index).clear_backlog(self.observer)?;
        let (path, record) = (staging.join(RECORD), serde_json::json!(new.record));
        let written =
            fs::write(&path, format!("{record:#}\n")).and_then(|()| File::open(&path)?.sync_all());
        written.map_err(io_error("write", &path))?;
        Ok(new.record)
    }

    fn stage_pack(&self, origin: &str, folder: &Path) -> Result<PackRecord> {
        fetch::pack(origin, folder, self.observer)?;
        let chunks = pack::verify(folder)?.chunks;
        let manifest = fs::read(folder.join(pack::MANIFEST)).map_err(io_error("read", folder))?;
        Ok(PackRecord {
            origin: origin.to_owned(),
            chunks,
            sha256: sno_web::sha256(&manifest),
        })
    }

    fn make_current(&self, staging: &Path, record: &Record) -> io::Result<PathBuf> {
        let (link, next) = (self.versions.join(CURRENT), self.versions.join(NEXT_LINK));
        let mut version = version_name(record);
        // The folder in use is never touched, not even to mend it.
        if link
            .read_link()
            .is_ok_and(|in_use| in_use == Path::new(&version))
        {
            version.push_str(".2");
        }
        let folder = self.versions.join(&version);
        delete(&folder)?;
        fs::rename(staging, &folder)?;
        delete(&next)?;
        sno_platform::fs::symlink(&version, &next)?;
        fs::rename(&next, &link)?;
        self.prune(&[CURRENT, &version]);
        Ok(folder)
    }

    /// Only what an installer made is removed: a model that the user put here stays.
    fn prune(&self, kept: &[&str]) {
        for entry in fs::read_dir(&self.versions).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_ours = name == STAGING || entry.path().join(RECORD).exists();
            if is_ours && !kept.iter().any(|kept| name == *kept) {
                delete(&entry.path()).ok();
            }
        }
    }
}

fn version_name(record: &Record) -> String {
    let model = record
        .model
        .as_ref()
        .and_then(|model| model.origin.rsplit('/').next());
    let hash = digest(&[serde_json::json!(record).to_string().as_bytes()]);
    format!("{:.40}-{:08x}", slug(model.unwrap_or("pack")), hash as u32)
}

/// Removes a file, a link or a folder, if it is there.
fn delete(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
