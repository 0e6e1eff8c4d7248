//! A device, with the tables and buffers that are kept between plans.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;
use gigaplate_runtime as runtime;

use crate::cache::Cache;
use crate::{Buffer, Gpu, Result};

/// A NaN, and as a count or an index absurd.
const POISON: u32 = 0x7fc0_dead;

/// Makes [`Plan`](crate::Plan)s on one device. Clones share its caches.
///
/// It keeps up to 256 compiled shaders, 256 MiB of tables such as twiddle factors, and 256 MiB of
/// idle buffers, so planning the same shape again is quick.
#[derive(Clone)]
pub struct Planner {
    gpu: Gpu,
    tables: Cache<(&'static str, Vec<usize>), Buffer<u32>>,
    idle: Cache<usize, Buffer<u32>>,
    poisons: Arc<AtomicBool>,
}

impl Planner {
    /// Plans on `gpu`.
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, tables: Cache::default(), idle: Cache::default(), poisons: Arc::default() }
    }

    /// The device, for buffers.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Frees the tables and buffers that no plan is using.
    pub fn trim(&self) {
        self.tables.clear();
        self.idle.clear();
    }

    /// For this crate's tests: outputs and scratch start as junk, so that a missed write shows.
    #[doc(hidden)]
    pub fn poison_buffers(&self) {
        self.poisons.store(true, Relaxed);
    }

    /// How many words the threads of a workgroup can share: at least 4,096.
    pub(crate) fn workgroup_words(&self) -> usize {
        self.gpu.report().limits.workgroup_bytes as usize / 4
    }

    /// A read-only array that follows from `name` and `key` alone.
    pub(crate) async fn table<T: Pod>(
        &self,
        name: &'static str,
        key: &[usize],
        build: impl FnOnce() -> Vec<T>,
    ) -> Result<Buffer<T>> {
        let key = (name, key.to_vec());
        if let Some(table) = self.tables.get(&key) {
            return Ok(table.cast());
        }
        let table = self.gpu.buffer_from(name, &build()).await?;
        self.tables.put(key, table.cast(), table.len() * size_of::<T>());
        Ok(table)
    }

    /// At least `words` of anything. Sizes are rounded up by an eighth at most, so that calls of
    /// about the same size find each other's buffers.
    pub(crate) async fn borrow(&self, label: &'static str, words: usize) -> Result<Buffer<u32>> {
        let most = self.gpu.report().limits.buffer_bytes / 4;
        let step = 1 << (words.max(512).ilog2() - 3);
        let rounded = (words as u64).max(1).next_multiple_of(step).min(most);
        let len = words.max(rounded as usize);
        let buffer = match self.idle.take(&len) {
            Some(buffer) => buffer,
            None => match self.gpu.buffer(label, len).await {
                Err(runtime::Error::OutOfMemory { .. }) => {
                    self.trim();
                    self.gpu.buffer(label, len).await?
                }
                made => made?,
            },
        };
        if self.poisons.load(Relaxed) {
            self.gpu.upload(&buffer, 0, &vec![POISON; len]).await?;
        }
        Ok(buffer)
    }

    pub(crate) fn give_back(&self, buffers: Vec<Buffer<u32>>) {
        for buffer in buffers {
            let len = buffer.len();
            self.idle.put(len, buffer, len.saturating_mul(4));
        }
    }
}
