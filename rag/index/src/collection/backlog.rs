//! Chunks that wait for a slow embedder. They are embedded a few at a time, with no lock held.

use std::sync::Arc;

use sno_embed::Embedder;

use super::{Collection, embed};
use crate::chunk::Chunk;
use crate::shard::Slot;
use crate::shard::vector::Vector;
use crate::{Observer, Result, parallel};

const BATCH_CHUNKS: usize = 16;

pub struct Batch {
    embedder: Arc<Embedder>,
    files: Vec<String>,
    chunks: Vec<(Slot, Arc<Chunk>)>,
}

impl Batch {
    pub fn embed(&self) -> Result<Vec<Vector>> {
        let texts = self.chunks.iter().map(|(_, chunk)| chunk.gist()).collect();
        parallel::map(texts, |text: String| embed(&self.embedder, &text))
    }
}

impl Collection {
    /// How many chunks wait.
    pub fn backlog(&self) -> usize {
        let waiting = self.shards.iter().map(|shard| shard.unembedded());
        self.embedder.as_ref().map_or(0, |_| waiting.sum())
    }

    pub fn next_batch(&self) -> Option<Batch> {
        let embedder = self.embedder.clone().filter(|_| self.backlog() > 0)?;
        let (mut files, mut chunks) = (Vec::new(), Vec::new());
        for (name, file) in &self.files {
            let waiting = self
                .contents(file)
                .filter(|(_, _, vector)| vector.is_none());
            let (before, room) = (chunks.len(), BATCH_CHUNKS - chunks.len());
            chunks.extend(
                waiting
                    .take(room)
                    .map(|(slot, chunk, _)| (slot, Arc::clone(chunk))),
            );
            if chunks.len() > before {
                files.push(name.clone());
            }
            if chunks.len() == BATCH_CHUNKS {
                break;
            }
        }
        Some(Batch {
            embedder,
            files,
            chunks,
        })
    }

    /// Chunks that have left since the batch was taken are passed over.
    pub fn finish_batch(&mut self, batch: Batch, vectors: Vec<Vector>) {
        for ((slot, chunk), vector) in batch.chunks.iter().zip(vectors) {
            let shard = &mut self.shards[chunk.scope as usize];
            if shard
                .chunk(*slot)
                .is_some_and(|now| Arc::ptr_eq(now, chunk))
            {
                shard.set_vector(*slot, Some(&vector));
                self.embedded += 1;
            }
        }
        self.save(&batch.files, &[]);
    }

    pub fn clear_backlog(&mut self, observer: &dyn Observer) -> Result<()> {
        let total = self.backlog();
        while let Some(batch) = self.next_batch() {
            super::go_on(observer)?;
            let vectors = batch.embed()?;
            self.finish_batch(batch, vectors);
            observer.progress(
                "Embedding chunks",
                (total - self.backlog()) as u64,
                total as u64,
            );
        }
        Ok(())
    }
}
