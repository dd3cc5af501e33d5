//! An HNSW graph over the vectors as they were at one moment.
//!
//! `hnsw_rs` builds it. Its links are then copied out and walked here: the library's own search
//! allocates for every point that it visits, and had no time left for the breadth that recall needs.
//!
//! A graph cannot drop a point. So slots that change afterwards are noted and compared one by one,
//! until there are enough of them to build it again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};
use std::thread;

use hnsw_rs::prelude::{Distance, Hnsw};
use rustc_hash::FxHashSet;

use super::{Shard, Slot, vector};

const NEIGHBOURS: usize = 24;
const LAYERS: usize = 16;
/// How many candidates are kept while a point is linked, and while a query walks.
const BUILD_BREADTH: usize = 128;
const SEARCH_BREADTH: usize = 300;
/// A link is made two-way while its far end has fewer than so many.
const MOST_LINKS: usize = 80;
/// A walk starts from every point of this layer and above: about one in 600.
const ENTRY_LAYER: u8 = 2;

struct Angle;

impl Distance<u8> for Angle {
    fn eval(&self, a: &[u8], b: &[u8]) -> f32 {
        // The library insists that no distance is negative, which rounding could make it.
        (1.0 - vector::cosine(a, b)).max(0.0)
    }
}

pub struct Graph {
    built: Arc<OnceLock<Links>>,
    pub changed: FxHashSet<Slot>,
}

struct Links {
    entries: Vec<Slot>,
    /// Each slot's neighbours in the lowest layer.
    of_slot: Vec<Vec<Slot>>,
}

impl Graph {
    /// Builds on a thread of its own, which stops when the graph is dropped. The slots ascend.
    pub fn start(points: Vec<(Slot, vector::Vector)>) -> Option<Graph> {
        let (count, slots) = (points.len(), points.last()?.0 as usize + 1);
        let built = Arc::new(OnceLock::new());
        let wanted = Arc::downgrade(&built);
        let build = move || {
            let mut layers = Hnsw::new(NEIGHBOURS, count, LAYERS, BUILD_BREADTH, Angle);
            layers.set_keeping_pruned(true);
            for (slot, point) in points {
                if wanted.strong_count() == 0 {
                    return;
                }
                layers.insert((&point, slot as usize));
            }
            if let Some(built) = wanted.upgrade() {
                built.get_or_init(|| Links::of(&layers, slots));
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

    /// Slots near `query` with their cosines, found by always going on from the nearest so far.
    pub fn walk(&self, shard: &Shard, query: &[u8]) -> Option<impl Iterator<Item = (Slot, f32)>> {
        let links = self.built.get()?;
        let mut is_seen = vec![false; shard.slots()];
        let mut unexplored = BinaryHeap::new();
        let mut nearest = BinaryHeap::with_capacity(SEARCH_BREADTH + 1);
        let mut next: Vec<Slot> = links.entries.iter().chain(&self.changed).copied().collect();
        let mut floor = 0;
        loop {
            next.retain(|slot| !std::mem::replace(&mut is_seen[*slot as usize], true));
            next.iter()
                .for_each(|slot| vector::prefetch(shard.row(*slot)));
            for slot in next.drain(..) {
                // The bits of positive floats are in the floats' order.
                let nearness = (shard.cosine(query, slot) + 2.0).to_bits();
                if nearness > floor {
                    unexplored.push((nearness, slot));
                    nearest.push(Reverse((nearness, slot)));
                    if nearest.len() > SEARCH_BREADTH {
                        floor = nearest.pop().map_or(0, |Reverse((nearness, _))| nearness);
                    }
                }
            }
            match unexplored.pop() {
                Some((nearness, slot)) if nearness > floor => {
                    next.extend(links.of_slot.get(slot as usize).into_iter().flatten())
                }
                _ => break,
            }
        }
        Some(
            nearest
                .into_iter()
                .map(|Reverse((nearness, slot))| (slot, f32::from_bits(nearness) - 2.0)),
        )
    }
}

impl Links {
    fn of(layers: &Hnsw<u8, Angle>, slots: usize) -> Links {
        let entry_layer = ENTRY_LAYER.min(layers.get_max_level_observed());
        let (mut entries, mut of_slot) = (Vec::new(), vec![Vec::new(); slots]);
        for point in layers.get_point_indexation() {
            let lowest = point.get_neighborhood_id().swap_remove(0);
            of_slot[point.get_origin_id()] = lowest.iter().map(|far| far.d_id as Slot).collect();
            if point.get_point_id().0 >= entry_layer {
                entries.push(point.get_origin_id() as Slot);
            }
        }
        // The library drops a full point's longest link, which can leave its far end unreachable.
        for near in 0..slots as Slot {
            for far in of_slot[near as usize].clone() {
                let back: &mut Vec<Slot> = &mut of_slot[far as usize];
                if back.len() < MOST_LINKS && !back.contains(&near) {
                    back.push(near);
                }
            }
        }
        Links { entries, of_slot }
    }
}
