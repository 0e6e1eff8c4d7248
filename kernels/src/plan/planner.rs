//! A device, with the tables and buffers that are kept between plans.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;
use gigaplate_runtime::{self as runtime, Buffer, Gpu};

use crate::cache::Cache;
use crate::error::Result;

/// Reads as NaN, or as a count or index far out of range.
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
    should_poison: Arc<AtomicBool>,
}

impl Planner {
    /// Plans on `gpu`.
    pub fn new(gpu: Gpu) -> Self {
        Self {
            gpu,
            tables: Cache::default(),
            idle: Cache::default(),
            should_poison: Arc::default(),
        }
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
        self.should_poison.store(true, Relaxed);
    }

    /// How many words the threads of a workgroup can share: at least 4,096.
    pub(crate) fn workgroup_words(&self) -> usize {
        self.gpu.report().limits.workgroup_bytes as usize / 4
    }

    /// A cached, read-only array. `name` and `key` must determine its contents.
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

    /// A buffer of at least `words`, with undefined contents, from the pool if it has one. Sizes
    /// are rounded up by at most an eighth, so that calls of similar size reuse each other's
    /// buffers.
    pub(crate) async fn acquire_buffer(
        &self,
        label: &'static str,
        words: usize,
    ) -> Result<Buffer<u32>> {
        let max = self.gpu.report().limits.buffer_bytes / 4;
        let step = 1 << (words.max(512).ilog2() - 3);
        let rounded = (words as u64).max(1).next_multiple_of(step).min(max);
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
        if self.should_poison.load(Relaxed) {
            self.gpu.upload(&buffer, 0, &vec![POISON; len]).await?;
        }
        Ok(buffer)
    }

    pub(crate) fn release_buffers(&self, buffers: Vec<Buffer<u32>>) {
        for buffer in buffers {
            let len = buffer.len();
            self.idle.put(len, buffer, len.saturating_mul(4));
        }
    }
}
