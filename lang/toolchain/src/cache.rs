//! A shared cache that drops what was least recently used.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use lru::LruCache;

use crate::lock;

/// Keeps a stream of tiny programs from filling the whole budget with entries never used again.
const MAX_ENTRIES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct CacheStats {
    pub name: &'static str,
    pub hits: u64,
    pub misses: u64,
    pub entries: u64,
    pub bytes: u64,
}

pub(crate) struct Cache<K, V> {
    name: &'static str,
    max_bytes: usize,
    max_entries: usize,
    contents: Mutex<Contents<K, V>>,
    hits: AtomicU64,
    misses: AtomicU64,
}

struct Contents<K, V> {
    entries: LruCache<K, (Arc<V>, usize)>,
    bytes: usize,
    /// What the latest change pushed out. Freeing it takes a tenth of a small call's time, so that
    /// waits for [`Cache::tidy`], or else for the next change.
    unfreed: Vec<Arc<V>>,
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn new(name: &'static str, max_bytes: usize) -> Cache<K, V> {
        Cache {
            name,
            max_bytes,
            max_entries: MAX_ENTRIES,
            contents: Mutex::new(Contents {
                entries: LruCache::unbounded(),
                bytes: 0,
                unfreed: Vec::new(),
            }),
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
        }
    }

    pub fn holding(self, max_entries: usize) -> Cache<K, V> {
        Cache {
            max_entries,
            ..self
        }
    }

    pub fn contains(&self, key: &K) -> bool {
        lock(&self.contents).entries.contains(key)
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        let found = self.peek(key);
        self.count(found.is_some());
        found
    }

    /// As [`Cache::get`], but leaves the counting to the caller.
    pub fn peek(&self, key: &K) -> Option<Arc<V>> {
        let mut contents = lock(&self.contents);
        contents.entries.get(key).map(|(value, _)| value.clone())
    }

    pub fn count(&self, is_hit: bool) {
        let count = if is_hit { &self.hits } else { &self.misses };
        count.fetch_add(1, Ordering::Relaxed);
    }

    /// A value larger than the whole cache is handed back without being kept.
    pub fn insert(&self, key: K, value: V, bytes: usize) -> Arc<V> {
        let value = Arc::new(value);
        if bytes <= self.max_bytes {
            self.trim(Some((key, (value.clone(), bytes))), self.max_bytes);
        }
        value
    }

    /// Frees the values that have left.
    pub fn tidy(&self) {
        let unfreed = std::mem::take(&mut lock(&self.contents).unfreed);
        drop(unfreed);
    }

    /// Makes an entry the next to leave.
    pub fn demote(&self, key: &K) {
        lock(&self.contents).entries.demote(key);
    }

    pub fn shrink_to(&self, max_bytes: usize) {
        self.trim(None, max_bytes);
    }

    fn trim(&self, arriving: Option<(K, (Arc<V>, usize))>, max_bytes: usize) {
        let mut contents = lock(&self.contents);
        let overdue = std::mem::take(&mut contents.unfreed);
        let mut leaving = arriving.and_then(|(key, entry)| {
            contents.bytes += entry.1;
            contents.entries.put(key, entry)
        });
        loop {
            if let Some((old, old_bytes)) = leaving {
                contents.bytes -= old_bytes;
                contents.unfreed.push(old);
            }
            if contents.bytes <= max_bytes && contents.entries.len() <= self.max_entries {
                break;
            }
            leaving = contents.entries.pop_lru().map(|(_, entry)| entry);
        }
        // Large trees are freed without the lock.
        drop(contents);
        drop(overdue);
    }

    pub fn bytes(&self) -> usize {
        lock(&self.contents).bytes
    }

    pub fn stats(&self) -> CacheStats {
        let contents = lock(&self.contents);
        CacheStats {
            name: self.name,
            hits: self.hits.load(Ordering::Relaxed),
            misses: self.misses.load(Ordering::Relaxed),
            entries: contents.entries.len() as u64,
            bytes: contents.bytes as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_entry_leaves_first() {
        let cache = Cache::new("test", 30);
        for key in ["a", "b", "c"] {
            cache.insert(key, (), 10);
        }
        cache.get(&"a");
        cache.insert("d", (), 10);
        cache.insert("d", (), 5);
        cache.insert("too large", (), 31);
        let kept = ["a", "b", "c", "d", "too large"].map(|key| cache.contains(&key));
        assert_eq!(kept, [true, false, true, true, false]);
        assert_eq!(cache.stats().bytes, 25);
    }

    #[test]
    fn a_value_that_left_is_freed_by_tidying_or_by_the_next_change() {
        let cache = Cache::new("test", 1);
        let values = [0, 1, 2].map(|key| Arc::downgrade(&cache.insert(key, (), 1)));
        let holders = || values.each_ref().map(|value| value.strong_count());
        assert_eq!(holders(), [0, 1, 1]);
        cache.tidy();
        assert_eq!(holders(), [0, 0, 1]);
    }

    #[test]
    fn the_number_of_entries_is_bounded() {
        let cache = Cache::new("test", usize::MAX);
        for key in 0..2 * MAX_ENTRIES {
            cache.insert(key, (), 1);
        }
        assert_eq!(cache.stats().entries, MAX_ENTRIES as u64);
    }
}
