//! One call on the GPU: its uploads, its plans and its readback, on buffers from the planner's
//! pool.

use bytemuck::Pod;
use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use crate::error::Result;
use crate::plan::{Plan, Planner};

/// A large result is read in chunks of this size, which reuse one staging buffer. A driver takes
/// longer to allocate a staging buffer for the whole result than to fill it.
const READ_CHUNK_BYTES: usize = 8 << 20;
const BYTES_PER_TASK: usize = 1 << 18;

pub(crate) struct GpuCall {
    planner: Planner,
    borrowed: Vec<Buffer<u32>>,
}

impl GpuCall {
    pub fn new(planner: Planner) -> Self {
        Self { planner, borrowed: Vec::new() }
    }

    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    pub async fn input<T: Pod>(&mut self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.borrow("an input", data.len()).await?;
        self.planner.gpu().upload(&buffer, 0, data).await?;
        Ok(buffer)
    }

    pub async fn output<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        self.borrow("an output", len).await
    }

    async fn borrow<T: Pod>(&mut self, label: &'static str, len: usize) -> Result<Buffer<T>> {
        let whole =
            self.planner.acquire_buffer(label, len.saturating_mul(size_of::<T>() / 4)).await?;
        self.borrowed.push(whole.clone());
        Ok(whole.cast().slice(0..len)?)
    }

    pub async fn run<P>(&mut self, plan: Plan<P>) -> Result<()> {
        plan.run().await?;
        self.planner.release_buffers(plan.into_scratch());
        Ok(())
    }

    pub async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let (gpu, chunk_len) = (self.planner.gpu(), READ_CHUNK_BYTES / size_of::<T>());
        if buffer.len() <= chunk_len {
            return Ok(gpu.read(buffer).await?);
        }
        let mut whole = bytemuck::zeroed_vec(buffer.len());
        for (first, part) in (0..).step_by(chunk_len).zip(whole.chunks_mut(chunk_len)) {
            let chunk = gpu.read(&buffer.slice(first..first + part.len())?).await?;
            // Page faults in the new vector cost more than the copy, so both are spread over
            // threads.
            let pages = bytemuck::cast_slice_mut::<T, u8>(part).par_chunks_mut(BYTES_PER_TASK);
            let sources = bytemuck::cast_slice::<T, u8>(&chunk).par_chunks(BYTES_PER_TASK);
            pages.zip(sources).for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(whole)
    }
}

impl Drop for GpuCall {
    fn drop(&mut self) {
        self.planner.release_buffers(std::mem::take(&mut self.borrowed));
    }
}
