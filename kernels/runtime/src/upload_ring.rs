//! Large uploads, through a ring of mapped buffers. The host fills one while the device empties
//! another. `Queue::write_buffer` would allocate for each write, and fill on one thread.

use std::collections::VecDeque;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::buffer::Buffer;
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::health::Pending;
use crate::host_copy::{BYTES_PER_TASK, MIN_PARALLEL_BYTES};
use crate::lock::lock;
use crate::readback::Staging;
use crate::transfer::{CHUNK_BYTES, CHUNKS_IN_FLIGHT};

/// Buffers of a chunk each, oldest first. Each is mapped again once the device has read it. There
/// is one more for each thread that has ever uploaded beside another.
#[derive(Default)]
pub(crate) struct UploadRing(Mutex<VecDeque<(wgpu::Buffer, Pending)>>);

impl Gpu {
    /// Writes all of `target`, in the same order as [`Gpu::upload`]. `fill` makes its words a piece at
    /// a time, on many threads, and is given the index of the piece's first word. So each piece is
    /// still in the cache when it is copied to mapped memory.
    #[doc(hidden)]
    pub async fn upload_with(
        &self,
        target: &Buffer<u32>,
        fill: impl Fn(usize, &mut [u32]) + Sync,
    ) -> Result<()> {
        let piece = |first: usize, len: usize| {
            let mut words = vec![0; len];
            fill(first, &mut words);
            words
        };
        if 4 * target.len() < MIN_PARALLEL_BYTES {
            return self.upload(target, 0, &piece(0, target.len())).await;
        }
        let write = |offset: usize, mut mapped: wgpu::WriteOnly<'_, [u8]>| {
            mapped.copy_from_slice(bytemuck::cast_slice(&piece(offset / 4, mapped.len() / 4)));
        };
        self.upload_by_ring(target, &write).await
    }

    /// Writes all of `target`. `write` fills each piece, and is given its offset in bytes.
    pub(crate) async fn upload_by_ring(
        &self,
        target: &Buffer<u32>,
        write: &(dyn Fn(usize, wgpu::WriteOnly<'_, [u8]>) + Sync),
    ) -> Result<()> {
        for first in (0..target.len()).step_by(CHUNK_BYTES / 4) {
            let part = target.slice(first..target.len().min(first + CHUNK_BYTES / 4))?;
            let buffer = self.mapped_upload_buffer().await?;
            {
                let mut view = (buffer.get_mapped_range_mut(..4 * part.len() as u64))
                    .map_err(|error| Error::DeviceLost(error.to_string()))?;
                let (pieces, rest) = view.slice(..).into_chunks::<BYTES_PER_TASK>();
                let pieces: Vec<_> = pieces.into_iter().collect();
                let offset = |nth| 4 * first + nth * BYTES_PER_TASK;
                write(offset(pieces.len()), rest);
                let pieces = pieces.into_par_iter().enumerate();
                pieces.for_each(|(nth, piece)| write(offset(nth), piece.into()));
            }
            self.catch_errors(target.label, |_| buffer.unmap()).await?;
            let (staging, mapped_again) = Staging::for_upload(self, &buffer);
            let mut batch = self.batch();
            batch.write(staging, &part);
            batch.submit().await?;
            lock(&self.0.uploads.0).push_back((buffer, mapped_again));
        }
        Ok(())
    }

    async fn mapped_upload_buffer(&self) -> Result<wgpu::Buffer> {
        let oldest = {
            let mut ring = lock(&self.0.uploads.0);
            if ring.len() >= CHUNKS_IN_FLIGHT { ring.pop_front() } else { None }
        };
        if let Some((buffer, mapped)) = oldest {
            return mapped.wait().await.map(|()| buffer);
        }
        let descriptor = wgpu::BufferDescriptor {
            label: Some("upload"),
            size: CHUNK_BYTES as u64,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        };
        self.catch_errors("an upload", |device| device.create_buffer(&descriptor)).await
    }
}
