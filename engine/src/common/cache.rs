//! A few results, kept for when they are asked for again.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

/// It holds the latest results up to its capacity, which may be zero. Threads can share it.
pub(crate) struct Cache<K, V> {
    entries: Mutex<VecDeque<(K, V)>>,
    capacity: usize,
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: Mutex::default(), capacity }
    }

    /// The value of a key. `make` runs unlocked, so threads that ask at once may each run it.
    pub fn get_or_try<E>(&self, key: K, make: impl FnOnce(&K) -> Result<V, E>) -> Result<V, E> {
        let entries = || self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |entries: &VecDeque<(K, V)>| {
            entries.iter().find(|(known, _)| *known == key).map(|(_, value)| value.clone())
        };
        if let Some(value) = find(&entries()) {
            return Ok(value);
        }
        let (value, mut entries) = (make(&key)?, entries());
        if let Some(first) = find(&entries) {
            return Ok(first);
        }
        entries.push_front((key, value.clone()));
        entries.truncate(self.capacity);
        Ok(value)
    }

    pub fn get_or(&self, key: K, make: impl FnOnce(&K) -> V) -> V {
        let Ok(value) = self.get_or_try(key, |key| Ok::<_, std::convert::Infallible>(make(key)));
        value
    }
}

impl<K, V> std::fmt::Debug for Cache<K, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Cache(up to {})", self.capacity)
    }
}
