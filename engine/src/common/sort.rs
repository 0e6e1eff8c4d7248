//! A sort for code that is not hot.

/// A stable sort. It sorts the keys apart from the items, so all types share one copy of the
/// algorithm, where `sort_by_key` would add 6 kB to the web's modules at each use.
pub fn sort_by_number<T>(items: &mut [T], key: impl FnMut(&T) -> u64) {
    items.sort_by_cached_key(key);
}
