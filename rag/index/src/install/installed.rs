//! What `models/embed/current` points at.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sno_config::Home;
use sno_embed::Embedder;
use sno_platform::fs::Revision;
use sno_syntax::Code;

use super::files::read_versioned;
use crate::{Error, Result};

pub(super) const FORMAT: u64 = 1;
pub(super) const VERSIONS: &str = "models/embed";
pub(super) const CURRENT: &str = "current";
pub(super) const RECORD: &str = "installed.json";
pub(super) const MODEL: &str = "model";
pub(super) const PACK: &str = "pack";

#[derive(Clone, Debug)]
pub struct Installed {
    pub folder: PathBuf,
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format_version: u64,
    pub model: Option<ModelRecord>,
    pub pack: Option<PackRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelRecord {
    /// A name on the hub, or a folder.
    pub origin: String,
    pub kind: String,
    pub dimensions: usize,
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackRecord {
    /// A path or a URL.
    pub origin: String,
    pub chunks: usize,
    /// Of its manifest, which holds those of the other files.
    pub sha256: String,
}

/// Differs after every flip of the link.
pub(crate) type LinkStamp = Option<Revision>;

pub(crate) fn link_stamp(home: &Home) -> LinkStamp {
    let link = home.join(VERSIONS).join(CURRENT).symlink_metadata().ok()?;
    Some(Revision::of(&link))
}

fn damaged(folder: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(
        Code::BadInstall,
        format!(
            "What is installed in {} cannot be used: {why}",
            folder.display()
        ),
        "Run `sno rag install` again, or `sno rag remove`.",
    )
}

impl Installed {
    pub fn current(home: &Home) -> Result<Option<Installed>> {
        let versions = home.join(VERSIONS);
        let Ok(version) = versions.join(CURRENT).read_link() else {
            return Ok(None);
        };
        let folder = versions.join(version);
        let unreadable = |why| damaged(&folder, format!("{RECORD}: {why}"));
        let record = read_versioned(&folder.join(RECORD), FORMAT, unreadable)?;
        Ok(Some(Installed { folder, record }))
    }

    pub(crate) fn pack_folder(&self) -> Option<PathBuf> {
        self.record.pack.as_ref().map(|_| self.folder.join(PACK))
    }

    /// The name of the model in use. A folder's is its last part.
    pub fn model_name(installed: Option<&Installed>) -> Option<&str> {
        let origin =
            installed.and_then(|installed| Some(&*installed.record.model.as_ref()?.origin));
        let last_part = origin
            .filter(|origin| origin.starts_with('/'))
            .and_then(|path| path.rsplit('/').next());
        last_part.or(origin).or(Embedder::bundled_name())
    }

    /// The installed model, else the one that is compiled in, if any.
    pub(crate) fn embedder_of(installed: Option<&Installed>) -> Result<Option<Embedder>> {
        let with_model = installed.and_then(|one| Some((&one.folder, one.record.model.as_ref()?)));
        let Some((folder, model)) = with_model else {
            let bundled = Embedder::bundled().transpose();
            return bundled.map_err(|cause| super::fetch::bad_model("The built-in model", cause));
        };
        let embedder =
            Embedder::load(&folder.join(MODEL)).map_err(|cause| damaged(folder, cause))?;
        if embedder.fingerprint() != model.fingerprint {
            return Err(damaged(folder, "the model's files have changed"));
        }
        Ok(Some(embedder))
    }
}
