//! Copying between the caller's memory and a mapped buffer. One thread moves a fraction of what the
//! bus can, so a large copy is spread over all of them.

#[cfg(not(target_arch = "wasm32"))]
use rayon::prelude::*;

/// A smaller copy is not worth waking other threads for.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) const MIN_PARALLEL_BYTES: usize = 1 << 20;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) const BYTES_PER_TASK: usize = 1 << 17;

/// The two have the same length.
pub(crate) fn from_mapped(mapped: &[u8], target: &mut [u8]) {
    #[cfg(not(target_arch = "wasm32"))]
    if mapped.len() >= MIN_PARALLEL_BYTES {
        let tasks = target.par_chunks_mut(BYTES_PER_TASK).zip(mapped.par_chunks(BYTES_PER_TASK));
        return tasks.for_each(|(to, from)| to.copy_from_slice(from));
    }
    target.copy_from_slice(mapped);
}
