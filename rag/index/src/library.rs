//! What every project shares: the embedder, the built-in pages and the installed pack.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use sno_config::Home;
use sno_embed::Embedder;

use crate::collection::{Collection, Document, Origin, Version};
use crate::install::Installed;
use crate::knowledge::{PAGES, SCHEME};
use crate::{Error, Observer, Result, Scope, chunk, digest, pack, store};
use sno_files::Stamp;

pub struct Library {
    pub embedder: Option<Arc<Embedder>>,
    pub index: Mutex<Collection>,
    /// The parts of the installation that cannot be used.
    pub problems: Vec<Error>,
}

impl Library {
    /// Whatever is wrong with the installation, the built-in pages can be searched.
    pub fn load(home: &Home, observer: &dyn Observer) -> Result<Library> {
        let mut problems = Vec::new();
        let installed = or_note(Installed::current(home), &mut problems);
        let embedder = or_note(Installed::embedder_of(installed.as_ref()), &mut problems);
        let mut library = Library::of(installed.as_ref(), embedder.map(Arc::new), observer)?;
        library.problems.extend(problems);
        Ok(library)
    }

    pub fn of(
        installed: Option<&Installed>,
        embedder: Option<Arc<Embedder>>,
        observer: &dyn Observer,
    ) -> Result<Library> {
        let mut problems = Vec::new();
        let mut documents = built_in();
        if let Some(folder) = installed.and_then(Installed::pack_folder) {
            let packed = pack::documents(&folder, embedder.as_deref()).map(Some);
            documents.extend(or_note(packed, &mut problems).into_iter().flatten());
        }
        // Only a slow embedder's work is worth saving: the rest is made again as fast as it is read.
        let is_slow = embedder
            .as_ref()
            .is_some_and(|model| model.kind() == sno_embed::Kind::Onnx);
        let mut index = match installed.filter(|_| is_slow) {
            Some(installed) => {
                Collection::open(&stored_in(&installed.folder), SCHEME, embedder.clone())?
            }
            None => Collection::in_memory(embedder.clone()),
        };
        let by_name = documents.into_iter().map(|one| (one.name.clone(), one));
        index.follow(&Shelf(by_name.collect()), observer)?;
        Ok(Library {
            embedder,
            index: Mutex::new(index),
            problems,
        })
    }
}

/// Where an installation keeps the vectors of the library.
pub fn stored_in(installation: &Path) -> std::path::PathBuf {
    installation.join(store::INDEX_FILE)
}

fn or_note<T>(outcome: Result<Option<T>>, problems: &mut Vec<Error>) -> Option<T> {
    outcome.map_err(|error| problems.push(error)).ok().flatten()
}

fn built_in() -> Vec<Document> {
    let document = |&(family, name, text): &(&str, &str, &str)| {
        let page = format!("{SCHEME}{family}/{name}");
        let entry = |entry: &str| format!("{SCHEME}{family}/{entry}");
        let chunks = match family {
            "corpus" => chunk::entries(Scope::Corpus, text, entry),
            "traces" => chunk::entries(Scope::Traces, text, entry),
            "skills" => chunk::skill(&page, text),
            _ => chunk::sections(text, |anchor| format!("{page}#{anchor}")),
        };
        Document::new(
            &page,
            Stamp::Settled(digest(&[text.as_bytes()])).into(),
            chunks,
        )
    };
    PAGES.iter().map(document).collect()
}

/// Documents that are in memory already.
struct Shelf(BTreeMap<String, Document>);

impl Origin for Shelf {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn is_current(&self, name: &str, version: &Version) -> bool {
        self.0[name].version == *version
    }

    fn read(&self, name: &str) -> Document {
        self.0[name].clone()
    }
}
