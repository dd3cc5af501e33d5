//! One file's chunks, on their way into a collection.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sno_embed::{Embedder, Kind};

use crate::chunk::Chunk;
use crate::digest;
use crate::shard::vector::{self, Vector};
use crate::terms::{self, Term};
use sno_files::Stamp;

/// What a file's chunks were made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub own: Stamp,
    /// Of a program itself, and of each file that it imports or fails to. An outline stands for all
    /// that a file and its imports give to the types of its importers.
    pub outlines: Vec<(String, Stamp)>,
}

impl Version {
    pub fn outline_of(&self, name: &str) -> Option<Stamp> {
        let found = self.outlines.iter().find(|(file, _)| file == name);
        found.map(|(_, outline)| *outline)
    }
}

impl From<Stamp> for Version {
    fn from(own: Stamp) -> Version {
        let outlines = Vec::new();
        Version { own, outlines }
    }
}

#[derive(Clone)]
pub struct Document {
    pub name: String,
    pub version: Version,
    pub chunks: Vec<Chunk>,
    /// One for each chunk.
    pub vectors: Vec<Option<Vector>>,
}

/// Where documents come from: a project's folder, or the built-in pages with a pack.
pub trait Origin: Sync {
    fn names(&self) -> impl Iterator<Item = &str>;
    fn has(&self, name: &str) -> bool;
    fn is_current(&self, name: &str, version: &Version) -> bool;
    fn read(&self, name: &str) -> Document;

    /// The bytes that reading it would bring in.
    fn size(&self, _name: &str) -> u64 {
        0
    }
}

/// Vectors that need not be computed again, by [`key`].
pub type Known = FxHashMap<u64, Vector>;

pub fn key(chunk: &Chunk) -> u64 {
    digest(&[chunk.title.as_bytes(), chunk.text.as_bytes()])
}

/// A text that the model fails on gets a vector that is near nothing, and is found by its words.
pub fn embed(embedder: &Embedder, text: &str) -> Vector {
    let floats = embedder.embed(text).ok();
    let floats = floats.filter(|floats| floats.len() == embedder.dimensions());
    vector::quantise(&floats.unwrap_or_else(|| vec![0.0; embedder.dimensions()]))
}

/// A document with all the work done that needs no lock.
pub struct Prepared {
    pub document: Document,
    pub terms: Vec<Vec<(Term, u16)>>,
    /// How many of its vectors were computed just now.
    pub embedded: usize,
}

impl Document {
    pub fn new(name: &str, version: Version, chunks: Vec<Chunk>) -> Document {
        Document {
            name: name.to_owned(),
            version,
            vectors: vec![None; chunks.len()],
            chunks,
        }
    }

    /// A static model embeds here. An encoder is a thousand times slower, so its share waits.
    pub fn prepare(mut self, embedder: Option<&Embedder>, known: &Known) -> Prepared {
        let quick = embedder.filter(|embedder| embedder.kind() == Kind::Static);
        let mut embedded = 0;
        for (chunk, vector) in self.chunks.iter().zip(&mut self.vectors) {
            sno_budget::checkpoint();
            if vector.is_none() && !known.is_empty() {
                *vector = known.get(&key(chunk)).cloned();
            }
            if let Some(embedder) = quick.filter(|_| vector.is_none()) {
                *vector = Some(embed(embedder, &chunk.gist()));
                embedded += 1;
            }
        }
        Prepared {
            terms: self.chunks.iter().map(terms::of_chunk).collect(),
            document: self,
            embedded,
        }
    }
}
