//! One call's visit to the device, on buffers borrowed from the planner's pool.

use bytemuck::Pod;
use rayon::prelude::*;

use crate::{Buffer, Plan, Planner, Result};

/// A large result comes back in pieces, through one buffer that the runtime keeps. A driver takes
/// longer to allocate a whole one than to fill it.
const PIECE_BYTES: usize = 8 << 20;
const BYTES_A_TASK: usize = 1 << 18;

pub(crate) struct Trip {
    planner: Planner,
    borrowed: Vec<Buffer<u32>>,
}

impl Trip {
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
        let whole = self.planner.borrow(label, len.saturating_mul(size_of::<T>() / 4)).await?;
        self.borrowed.push(whole.clone());
        Ok(whole.cast().slice(0..len)?)
    }

    pub async fn run<P>(&mut self, plan: Plan<P>) -> Result<()> {
        plan.run().await?;
        self.planner.give_back(plan.into_scratch());
        Ok(())
    }

    pub async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let (gpu, piece) = (self.planner.gpu(), PIECE_BYTES / size_of::<T>());
        if buffer.len() <= piece {
            return Ok(gpu.read(buffer).await?);
        }
        let mut whole = bytemuck::zeroed_vec(buffer.len());
        for (first, part) in (0..).step_by(piece).zip(whole.chunks_mut(piece)) {
            let found = gpu.read(&buffer.slice(first..first + part.len())?).await?;
            // The first touch of a page costs more than the copy, and threads can share that.
            let pages = bytemuck::cast_slice_mut::<T, u8>(part).par_chunks_mut(BYTES_A_TASK);
            let sources = bytemuck::cast_slice::<T, u8>(&found).par_chunks(BYTES_A_TASK);
            pages.zip(sources).for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(whole)
    }
}

impl Drop for Trip {
    fn drop(&mut self) {
        self.planner.give_back(std::mem::take(&mut self.borrowed));
    }
}
