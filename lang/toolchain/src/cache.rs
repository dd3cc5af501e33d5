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
    contents: Mutex<Contents<K, V>>,
    hits: AtomicU64,
    misses: AtomicU64,
}

struct Contents<K, V> {
    entries: LruCache<K, (Arc<V>, usize)>,
    bytes: usize,
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn new(name: &'static str, max_bytes: usize) -> Cache<K, V> {
        Cache {
            name,
            max_bytes,
            contents: Mutex::new(Contents {
                entries: LruCache::unbounded(),
                bytes: 0,
            }),
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
        }
    }

    pub fn contains(&self, key: &K) -> bool {
        lock(&self.contents).entries.contains(key)
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        self.get_if(key, |_| true)
    }

    /// `is_current` runs with the cache unlocked, so it may read files.
    pub fn get_if(&self, key: &K, is_current: impl FnOnce(&V) -> bool) -> Option<Arc<V>> {
        let found = lock(&self.contents).entries.get(key).cloned();
        let found = found.map(|(value, _)| value);
        let found = found.filter(|value| is_current(value));
        let count = found.as_ref().map_or(&self.misses, |_| &self.hits);
        count.fetch_add(1, Ordering::Relaxed);
        found
    }

    /// A value larger than the whole cache is handed back without being kept.
    pub fn insert(&self, key: K, value: V, bytes: usize) -> Arc<V> {
        let value = Arc::new(value);
        if bytes > self.max_bytes {
            return value;
        }
        // Declared first, so that large trees are freed after the lock is released.
        let mut dropped = Vec::new();
        let mut contents = lock(&self.contents);
        contents.bytes += bytes;
        let mut leaving = contents.entries.put(key, (value.clone(), bytes));
        loop {
            if let Some((old, old_bytes)) = leaving {
                contents.bytes -= old_bytes;
                dropped.push(old);
            }
            if contents.bytes <= self.max_bytes && contents.entries.len() <= MAX_ENTRIES {
                return value;
            }
            leaving = contents.entries.pop_lru().map(|(_, entry)| entry);
        }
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
    fn the_number_of_entries_is_bounded() {
        let cache = Cache::new("test", usize::MAX);
        for key in 0..2 * MAX_ENTRIES {
            cache.insert(key, (), 1);
        }
        assert_eq!(cache.stats().entries, MAX_ENTRIES as u64);
    }
}
