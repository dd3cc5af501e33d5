//! A set of files, searchable in memory and saved on disk, that follows its origin.

mod backlog;
mod document;
mod room;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use sno_embed::Embedder;
use sno_files::Stamp;

pub use document::{Document, Origin, Version, embed};

use crate::chunk::Chunk;
use crate::error::stopped;
use crate::shard::{Shard, Slot, vector};
use crate::store::{Saved, Store};
use crate::{Error, Observer, Result, Scope, parallel};
use document::{Known, Prepared};
use room::Room;

/// Files between two writes, and the size of their text. Adding a batch cannot be stopped.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: u64 = 256 << 10;
/// Further files are left out. It bounds memory at about 2 GiB.
const MAX_CHUNKS: usize = 500_000;

pub struct Collection {
    embedder: Option<Arc<Embedder>>,
    files: BTreeMap<String, File>,
    /// One for each scope.
    shards: Vec<Shard>,
    store: Option<Store>,
    /// Why nothing is being saved.
    unsaved: Option<Error>,
    most_chunks: usize,
    is_full: bool,
    read: usize,
    embedded: usize,
}

struct File {
    version: Version,
    slots: Vec<(Scope, Slot)>,
}

/// What an index holds, and what had to be done since it was loaded.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub files: usize,
    pub chunks: usize,
    pub files_read: usize,
    pub chunks_embedded: usize,
    pub notes: Vec<String>,
}

fn go_on(observer: &dyn Observer) -> Result<()> {
    match observer.is_cancelled() {
        true => Err(stopped(sno_budget::Exceeded::Cancelled)),
        false => Ok(()),
    }
}

impl Collection {
    pub fn in_memory(embedder: Option<Arc<Embedder>>) -> Collection {
        let row_size = embedder
            .as_ref()
            .map_or(0, |model| vector::size(model.dimensions()));
        Collection {
            embedder,
            files: BTreeMap::new(),
            shards: Scope::ALL.iter().map(|_| Shard::new(row_size)).collect(),
            store: None,
            unsaved: None,
            most_chunks: MAX_CHUNKS,
            is_full: false,
            read: 0,
            embedded: 0,
        }
    }

    /// A store that cannot be used costs a note, not the search. `subject` says what it indexes.
    pub fn open(path: &Path, subject: &str, embedder: Option<Arc<Embedder>>) -> Result<Collection> {
        let opened = Store::open(path, subject, fingerprint(embedder.as_deref()));
        let mut collection = Collection::in_memory(embedder);
        match opened {
            Err(error) => collection.unsaved = Some(error),
            Ok((store, mut documents)) => {
                collection.store = Some(store);
                let (embedder, known) = (collection.embedder.clone(), Known::default());
                while !documents.is_empty() {
                    let batch =
                        documents.split_off(documents.len().saturating_sub(4 * BATCH_FILES));
                    let batch =
                        parallel::map(batch, |one| one.prepare(embedder.as_deref(), &known))?;
                    let renewed = batch.iter().filter(|one| one.embedded > 0);
                    let renewed: Vec<_> = renewed.map(|one| one.document.name.clone()).collect();
                    collection.replace(batch, &[]);
                    collection.save(&renewed, &[]);
                }
            }
        }
        Ok(collection)
    }

    pub fn uses(&self, embedder: Option<&Embedder>) -> bool {
        fingerprint(self.embedder.as_deref()) == fingerprint(embedder)
    }

    pub fn shard(&self, scope: Scope) -> &Shard {
        &self.shards[scope as usize]
    }

    /// `None` for a file that it does not hold.
    pub fn chunk_count(&self, name: &str) -> Option<usize> {
        Some(self.files.get(name)?.slots.len())
    }

    fn len(&self) -> usize {
        self.shards.iter().map(Shard::len).sum()
    }

    /// Reads the files that are new or changed, and drops those that are gone.
    pub fn follow(&mut self, origin: &impl Origin, observer: &dyn Observer) -> Result<()> {
        let is_current = |name: &str| {
            let file = self.files.get(name);
            file.is_some_and(|file| origin.is_current(name, &file.version))
        };
        let stale: Vec<&str> = origin.names().filter(|name| !is_current(name)).collect();
        let gone: Vec<String> = self
            .files
            .keys()
            .filter(|name| !origin.has(name))
            .cloned()
            .collect();
        let known = self.vectors_of(stale.iter().copied().chain(gone.iter().map(String::as_str)));
        self.replace(Vec::new(), &gone);
        self.save(&[], &gone);
        self.is_full = false;
        self.read_all(origin, &stale, &known, 0, observer)?;
        let outdated = self.outdated_importers();
        let importers: Vec<&str> = origin.names().filter(|it| outdated.contains(*it)).collect();
        let known = self.vectors_of(importers.iter().copied());
        self.read_all(origin, &importers, &known, stale.len(), observer)
    }

    /// The files whose types came from an outline that has changed since, and all that import them.
    fn outdated_importers(&self) -> HashSet<String> {
        let outline = |name: &str| self.files.get(name)?.version.outline_of(name);
        let mut importers: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut pending = Vec::new();
        for (name, file) in &self.files {
            for (imported, then) in file.version.outlines.iter().filter(|it| it.0 != *name) {
                importers.entry(imported).or_default().push(name);
                if *then != outline(imported).unwrap_or(Stamp::Absent) {
                    pending.push(name.as_str());
                }
            }
        }
        let mut outdated = HashSet::new();
        while let Some(name) = pending.pop() {
            if outdated.insert(name.to_owned()) {
                pending.extend(importers.get(name).into_iter().flatten());
            }
        }
        outdated
    }

    /// `earlier` is how many files the progress has counted already.
    fn read_all(
        &mut self,
        origin: &impl Origin,
        stale: &[&str],
        known: &Known,
        earlier: usize,
        observer: &dyn Observer,
    ) -> Result<()> {
        let room = Room::new(self.most_chunks.saturating_sub(self.len()));
        let embedder = self.embedder.clone();
        let mut done = 0;
        while done < stale.len() {
            let batch = first_batch(origin, &stale[done..]);
            go_on(observer)?;
            let prepare = |name: &str| {
                let held = self.files.get(name).map_or(0, |file| file.slots.len());
                let document = room.admit(held, || origin.read(name))?;
                Some(document.prepare(embedder.as_deref(), known))
            };
            let (mut arriving, mut names, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
            for (name, prepared) in batch.iter().zip(parallel::map(batch.to_vec(), prepare)?) {
                match prepared {
                    Some(_) => names.push(name.to_string()),
                    None => left_out.push(name.to_string()),
                }
                arriving.extend(prepared);
            }
            self.is_full |= !left_out.is_empty();
            left_out.retain(|name| self.files.contains_key(name));
            self.replace(arriving, &left_out);
            self.save(&names, &left_out);
            self.read += names.len();
            done += batch.len();
            let [done, total] = [done, stale.len()].map(|count| (earlier + count) as u64);
            observer.progress(crate::INDEXING_STAGE, done, total);
        }
        Ok(())
    }

    fn contents(&self, file: &File) -> impl Iterator<Item = (Slot, &Arc<Chunk>, Option<&[u8]>)> {
        contents(&self.shards, file)
    }

    fn vectors_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> Known {
        let files = names.filter_map(|name| self.files.get(name));
        let contents = files.flat_map(|file| self.contents(file));
        contents
            .filter_map(|(_, chunk, vector)| {
                vector.map(|vector| (document::key(chunk), vector.to_vec()))
            })
            .collect()
    }

    fn replace(&mut self, mut arriving: Vec<Prepared>, gone: &[String]) {
        self.embedded += arriving.iter().map(|one| one.embedded).sum::<usize>();
        // A file that was only touched keeps its slots, which spares the graph.
        arriving.retain(|Prepared { document, .. }| {
            let Some(file) = self.files.get_mut(&document.name) else {
                return true;
            };
            file.version = document.version.clone();
            let held = contents(&self.shards, file).map(|(_, chunk, _)| &**chunk);
            held.ne(&document.chunks)
        });
        let mut leaving = vec![Vec::new(); self.shards.len()];
        let names = arriving.iter().map(|one| &one.document.name).chain(gone);
        for (scope, slot) in names
            .filter_map(|name| self.files.remove(name))
            .flat_map(|file| file.slots)
        {
            leaving[scope as usize].push(slot);
        }
        for (shard, slots) in self.shards.iter_mut().zip(leaving) {
            shard.remove(&slots);
        }
        for Prepared {
            document, terms, ..
        } in arriving
        {
            let mut slots = Vec::with_capacity(terms.len());
            for ((chunk, vector), terms) in
                document.chunks.into_iter().zip(document.vectors).zip(terms)
            {
                let scope = chunk.scope;
                let shard = &mut self.shards[scope as usize];
                let slot = shard.add(chunk, &terms);
                shard.set_vector(slot, vector.as_deref());
                slots.push((scope, slot));
            }
            let version = document.version;
            self.files.insert(document.name, File { version, slots });
        }
    }

    fn save(&mut self, names: &[String], gone: &[String]) {
        let Some(store) = self.store.as_mut().filter(|_| names.len() + gone.len() > 0) else {
            return;
        };
        let (files, shards) = (&self.files, &self.shards);
        let named = names.iter().filter_map(|name| files.get_key_value(name));
        let mut outcome = store.save(named.map(|file| saved(shards, file)), gone);
        if matches!(outcome, Ok(false)) {
            outcome = store.save(files.iter().map(|file| saved(shards, file)), &[]);
        }
        self.unsaved = outcome.err();
    }

    /// Returns whether a graph is being built.
    pub fn tend_graphs(&mut self, exact_up_to: usize) -> bool {
        let building = self
            .shards
            .iter_mut()
            .map(|shard| shard.tend_graph(exact_up_to));
        building.filter(|is_building| *is_building).count() > 0
    }

    pub fn notes(&self) -> Vec<String> {
        let unsaved = self
            .unsaved
            .iter()
            .map(|error| format!("The index is kept in memory only. {error}"));
        let full = self.is_full.then(|| {
            format!("Files past {MAX_CHUNKS} chunks were left out. List what need not be searched in .gitignore.")
        });
        unsaved.chain(full).collect()
    }

    pub fn summary(&self) -> Summary {
        Summary {
            files: self.files.len(),
            chunks: self.len(),
            files_read: self.read,
            chunks_embedded: self.embedded,
            notes: self.notes(),
        }
    }
}

fn first_batch<'a>(origin: &impl Origin, names: &'a [&'a str]) -> &'a [&'a str] {
    let mut bytes = 0;
    let fitting = names.iter().take(BATCH_FILES).take_while(|name| {
        bytes += origin.size(name);
        bytes <= BATCH_BYTES
    });
    &names[..fitting.count().max(1)]
}

fn fingerprint(embedder: Option<&Embedder>) -> &str {
    embedder.map_or("", Embedder::fingerprint)
}

fn contents<'a>(
    shards: &'a [Shard],
    file: &File,
) -> impl Iterator<Item = (Slot, &'a Arc<Chunk>, Option<&'a [u8]>)> {
    file.slots.iter().filter_map(|&(scope, slot)| {
        let shard = &shards[scope as usize];
        Some((slot, shard.chunk(slot)?, shard.vector(slot)))
    })
}

fn saved<'a>(shards: &'a [Shard], (name, file): (&'a String, &'a File)) -> Saved<'a> {
    let (chunks, vectors) = contents(shards, file)
        .map(|(_, chunk, vector)| (&**chunk, vector))
        .unzip();
    let version = &file.version;
    Saved {
        name,
        version,
        chunks,
        vectors,
    }
}
