//! The chunks of one scope in memory, with their terms and their vectors.

mod best;
mod graph;
mod postings;
pub mod vector;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use best::best;

use crate::chunk::Chunk;
use crate::terms::{self, Term};
use graph::Graph;
use postings::Postings;

/// A chunk's place in a shard. It is used again once the chunk has left.
pub type Slot = u32;

/// A graph is built again when one chunk in so many has changed.
const CHANGED_SHARE: usize = 10;

#[derive(Default)]
pub struct Shard {
    chunks: Vec<Option<Arc<Chunk>>>,
    free: Vec<Slot>,
    pub postings: Postings,
    /// Of each slot's chunk, so that scoring reads one array in order.
    standings: Vec<f32>,
    /// The chunks that declare each name, in lower case.
    by_name: FxHashMap<String, Vec<Slot>>,
    /// A vector for each slot, end to end. One that is missing is all zeros, and is near nothing.
    rows: Vec<u8>,
    row_size: usize,
    embedded: Vec<bool>,
    unembedded: usize,
    graph: Option<Graph>,
    next_graph: Option<Graph>,
}

impl Shard {
    /// `row_size` is the size of a vector, or 0 without an embedder.
    pub fn new(row_size: usize) -> Shard {
        Shard {
            row_size,
            ..Shard::default()
        }
    }

    pub fn len(&self) -> usize {
        self.chunks.len() - self.free.len()
    }

    pub fn slots(&self) -> usize {
        self.chunks.len()
    }

    /// How many chunks have no vector.
    pub fn unembedded(&self) -> usize {
        self.unembedded
    }

    pub fn chunk(&self, slot: Slot) -> Option<&Arc<Chunk>> {
        self.chunks.get(slot as usize)?.as_ref()
    }

    /// A score for each slot, by its words.
    pub fn word_scores(&self, weighted: &[(Term, f32)]) -> Vec<f32> {
        let mut scores = self.postings.scores(weighted, self.slots());
        for (score, standing) in scores.iter_mut().zip(&self.standings) {
            *score *= standing;
        }
        scores
    }

    pub fn vector(&self, slot: Slot) -> Option<&[u8]> {
        self.embedded[slot as usize].then(|| self.row(slot))
    }

    fn row(&self, slot: Slot) -> &[u8] {
        &self.rows[slot as usize * self.row_size..][..self.row_size]
    }

    pub fn add(&mut self, chunk: Chunk, terms: &[(Term, u16)]) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.chunks.push(None);
            self.embedded.push(false);
            self.standings.push(1.0);
            self.rows.resize(self.chunks.len() * self.row_size, 0);
            self.chunks.len() as Slot - 1
        });
        self.standings[slot as usize] = chunk.standing();
        for declaration in &chunk.declarations {
            let slots = self
                .by_name
                .entry(declaration.name.to_lowercase())
                .or_default();
            if slots.last() != Some(&slot) {
                slots.push(slot);
            }
        }
        self.chunks[slot as usize] = Some(Arc::new(chunk));
        self.postings.add(slot, terms);
        self.unembedded += 1;
        slot
    }

    pub fn set_vector(&mut self, slot: Slot, vector: Option<&[u8]>) {
        let row = &mut self.rows[slot as usize * self.row_size..][..self.row_size];
        match vector {
            Some(vector) => row.copy_from_slice(vector),
            None => row.fill(0),
        }
        let had_one = std::mem::replace(&mut self.embedded[slot as usize], vector.is_some());
        self.unembedded = self.unembedded + usize::from(had_one) - usize::from(vector.is_some());
        for graph in self.graph.iter_mut().chain(&mut self.next_graph) {
            graph.changed.insert(slot);
        }
    }

    pub fn remove(&mut self, slots: &[Slot]) {
        let (mut leaving, mut names) = (Vec::new(), FxHashSet::default());
        for &slot in slots {
            if let Some(chunk) = self.chunks[slot as usize].take() {
                leaving.push(terms::of_chunk(&chunk));
                names.extend(chunk.declarations.iter().map(|it| it.name.to_lowercase()));
                self.set_vector(slot, None);
                self.unembedded -= 1;
                self.free.push(slot);
            }
        }
        let is_gone = |slot: Slot| self.chunks[slot as usize].is_none();
        self.postings.remove(&leaving, is_gone);
        for name in names {
            let slots = self.by_name.entry(name.clone()).or_default();
            slots.retain(|slot| !is_gone(*slot));
            if slots.is_empty() {
                self.by_name.remove(&name);
            }
        }
    }

    /// The chunks that declare a name, in any case.
    pub fn declaring(&self, name: &str) -> impl Iterator<Item = &Chunk> + use<'_> {
        let slots = self.by_name.get(&name.to_lowercase()).into_iter().flatten();
        slots.filter_map(|&slot| Some(&**self.chunk(slot)?))
    }

    pub fn cosine(&self, query: &[u8], slot: Slot) -> f32 {
        vector::cosine(query, self.row(slot))
    }

    /// In no order.
    pub fn nearest(&self, query: &[u8], count: usize) -> Vec<Slot> {
        if let Some(near) = self
            .graph
            .as_ref()
            .and_then(|graph| graph.walk(self, query))
        {
            return best(near, count);
        }
        let mut cosines = vec![0.0; self.slots()];
        vector::cosines(query, &self.rows, &mut cosines);
        best((0..).zip(cosines), count)
    }

    /// Starts, adopts or drops a graph as the size calls for. Returns whether one is being built.
    pub fn tend_graph(&mut self, exact_up_to: usize) -> bool {
        if self.len() <= exact_up_to {
            (self.graph, self.next_graph) = (None, None);
            return false;
        }
        if let Some(ready) = self.next_graph.take_if(|graph| graph.is_ready()) {
            self.graph = Some(ready);
        }
        let is_worn = |graph: &Graph| graph.changed.len() * CHANGED_SHARE > self.len();
        let is_wanted = self.unembedded == 0 && self.graph.as_ref().is_none_or(is_worn);
        if is_wanted && self.next_graph.is_none() {
            let slots = 0..self.slots() as Slot;
            let points = slots.filter_map(|slot| Some((slot, self.vector(slot)?.to_vec())));
            self.next_graph = Graph::start(points.collect());
        }
        self.next_graph.is_some()
    }
}

#[cfg(test)]
mod tests;
