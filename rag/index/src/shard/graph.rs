//! An HNSW graph over the vectors as they were at one moment.
//!
//! A graph cannot drop a point. So slots that change afterwards are noted, left out of its answers
//! and compared one by one, until there are enough of them to build it again.

use std::sync::{Arc, OnceLock};
use std::thread;

use hnsw_rs::prelude::{Distance, Hnsw};
use rustc_hash::FxHashSet;

use super::{Slot, vector};

const NEIGHBOURS: usize = 16;
const LAYERS: usize = 16;
/// How many candidates are kept while a point is linked, and while a query walks.
const BUILD_BREADTH: usize = 100;
const SEARCH_BREADTH: usize = 200;

struct Angle;

impl Distance<u8> for Angle {
    fn eval(&self, a: &[u8], b: &[u8]) -> f32 {
        // The library insists that no distance is negative, which rounding could make it.
        (1.0 - vector::cosine(a, b)).max(0.0)
    }
}

pub struct Graph {
    built: Arc<OnceLock<Hnsw<'static, u8, Angle>>>,
    pub changed: FxHashSet<Slot>,
}

impl Graph {
    /// Builds on a thread of its own, which stops when the graph is dropped.
    pub fn start(points: Vec<(Slot, vector::Vector)>) -> Option<Graph> {
        let built = Arc::new(OnceLock::new());
        let wanted = Arc::downgrade(&built);
        let build = move || {
            let count = points.len();
            let graph = Hnsw::new(NEIGHBOURS, count, LAYERS, BUILD_BREADTH, Angle);
            for (slot, point) in points {
                if wanted.strong_count() == 0 {
                    return;
                }
                graph.insert((&point, slot as usize));
            }
            if let Some(built) = wanted.upgrade() {
                built.get_or_init(|| graph);
                tracing::info!("rag:graph_ready chunks={count}");
            }
        };
        let builder = thread::Builder::new().name("rag-graph".into());
        builder.spawn(build).ok()?;
        let changed = FxHashSet::default();
        Some(Graph { built, changed })
    }

    pub fn is_ready(&self) -> bool {
        self.built.get().is_some()
    }

    /// The slots that are worth comparing with `query`.
    pub fn candidates(&self, query: &[u8]) -> Option<impl Iterator<Item = Slot>> {
        let near = self
            .built
            .get()?
            .search(query, SEARCH_BREADTH, SEARCH_BREADTH);
        let near = near.into_iter().map(|neighbour| neighbour.d_id as Slot);
        let unchanged = near.filter(|slot| !self.changed.contains(slot));
        Some(unchanged.chain(self.changed.iter().copied()))
    }
}
