//! What searches would use now, found by loading it.

use std::collections::BTreeMap;

use serde::Serialize;
use sno_config::Home;
use sno_web::{is_url, url_label};

use super::{Installed, PackRecord};
use crate::library::Library;
use crate::{Error, Mode, Result, Scope, Unobserved, lock};

#[derive(Debug, Serialize)]
pub struct Status {
    pub mode: Mode,
    /// The folder that `current` points at.
    pub folder: Option<String>,
    pub model: Option<ModelStatus>,
    pub pack: Option<PackRecord>,
    /// The chunks of each scope that every project shares.
    pub chunks: BTreeMap<&'static str, usize>,
    /// What is installed and cannot be used, each with its remedy.
    pub problems: Vec<Error>,
}

#[derive(Debug, Serialize)]
pub struct ModelStatus {
    pub name: String,
    /// Absent for the model that is compiled in.
    pub origin: Option<String>,
    pub kind: &'static str,
    pub dimensions: usize,
}

pub fn status(home: &Home) -> Result<Status> {
    let library = Library::load(home, &Unobserved)?;
    let installed = Installed::current(home).ok().flatten();
    let record = installed.as_ref().map(|installed| &installed.record);
    let model = library.embedder.as_ref().map(|embedder| ModelStatus {
        name: Installed::model_name(installed.as_ref())
            .unwrap_or_default()
            .to_owned(),
        origin: record.and_then(|record| Some(record.model.as_ref()?.origin.clone())),
        kind: embedder.kind().as_str(),
        dimensions: embedder.dimensions(),
    });
    let mut pack = record.and_then(|record| record.pack.clone());
    if let Some(pack) = pack.as_mut().filter(|pack| is_url(&pack.origin)) {
        pack.origin = url_label(&pack.origin);
    }
    let index = lock(&library.index);
    let count = |scope: &Scope| (scope.as_str(), index.shard(*scope).len());
    Ok(Status {
        mode: if model.is_some() {
            Mode::Hybrid
        } else {
            Mode::Lexical
        },
        folder: installed
            .as_ref()
            .map(|installed| installed.folder.display().to_string()),
        model,
        pack,
        chunks: Scope::ALL
            .iter()
            .map(count)
            .filter(|(_, count)| *count > 0)
            .collect(),
        problems: library.problems.clone(),
    })
}
