//! A cache with limits on bytes and entries, which evicts the least recently used.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAX_BYTES: usize = 256 << 20;
const MAX_ENTRIES: usize = 128;

/// Clones share their entries.
#[derive(Clone)]
pub(crate) struct Cache<K, V>(Arc<Mutex<VecDeque<Entry<K, V>>>>);

struct Entry<K, V> {
    key: K,
    value: V,
    bytes: usize,
}

fn remove<K: PartialEq, V>(entries: &mut VecDeque<Entry<K, V>>, key: &K) -> Option<Entry<K, V>> {
    entries.remove(entries.iter().position(|entry| entry.key == *key)?)
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    pub fn take(&self, key: &K) -> Option<V> {
        remove(&mut self.lock(), key).map(|entry| entry.value)
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let mut entries = self.lock();
        let entry = remove(&mut entries, key)?;
        let value = entry.value.clone();
        entries.push_back(entry);
        Some(value)
    }

    pub fn get_or_make(&self, key: K, bytes: usize, make: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = make();
            self.put(key, value.clone(), bytes);
            value
        })
    }

    pub fn put(&self, key: K, value: V, bytes: usize) {
        if bytes > MAX_BYTES {
            return;
        }
        let mut entries = self.lock();
        entries.push_back(Entry { key, value, bytes });
        while entries.len() > MAX_ENTRIES
            || entries.iter().map(|entry| entry.bytes).sum::<usize>() > MAX_BYTES
        {
            entries.pop_front();
        }
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    /// Ignores poisoning, since a panic cannot leave the list half-changed.
    fn lock(&self) -> MutexGuard<'_, VecDeque<Entry<K, V>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
