//! Things worth keeping, up to a number of bytes. The one that has waited longest goes first.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAX_BYTES: usize = 256 << 20;
const MAX_ENTRIES: usize = 128;

/// Clones share their entries.
#[derive(Clone)]
pub(crate) struct Cache<K, V>(Arc<Mutex<VecDeque<(K, V, usize)>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    pub fn take(&self, key: &K) -> Option<V> {
        let mut entries = self.lock();
        let nth = entries.iter().position(|entry| entry.0 == *key)?;
        entries.remove(nth).map(|entry| entry.1)
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let mut entries = self.lock();
        let nth = entries.iter().position(|entry| entry.0 == *key)?;
        let entry = entries.remove(nth)?;
        let value = entry.1.clone();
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
        entries.push_back((key, value, bytes));
        while entries.len() > MAX_ENTRIES || entries.iter().map(|e| e.2).sum::<usize>() > MAX_BYTES
        {
            entries.pop_front();
        }
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    /// A panic elsewhere cannot leave the list half-changed.
    fn lock(&self) -> MutexGuard<'_, VecDeque<(K, V, usize)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
