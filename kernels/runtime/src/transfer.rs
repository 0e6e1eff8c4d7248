//! Uploading to buffers, and reading a whole one back.

use std::collections::VecDeque;

use bytemuck::Pod;

use crate::buffer::{Buffer, Uniforms};
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::readback::check_room;

/// A transfer is staged in chunks of this size, so the host never holds a second copy of a large
/// one, and copies one chunk while the bus carries another.
pub(crate) const CHUNK_BYTES: usize = 8 << 20;
pub(crate) const CHUNKS_IN_FLIGHT: usize = 3;

impl Gpu {
    /// Allocates a copy of `data`.
    pub async fn buffer_from<T: Pod>(&self, label: &'static str, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.buffer(label, data.len()).await?;
        self.upload(&buffer, 0, data).await?;
        Ok(buffer)
    }

    /// Writes `data` from element `start` on. It lands after every batch submitted so far, and
    /// before the next.
    pub async fn upload<T: Pod>(&self, buffer: &Buffer<T>, start: usize, data: &[T]) -> Result<()> {
        if start.saturating_add(data.len()) > buffer.len {
            let message = format!("{} elements at {start} overrun its {}", data.len(), buffer.len);
            return Err(Error::Invalid { label: buffer.label, message });
        }
        let target = buffer.slice(start..start + data.len())?.cast();
        self.upload_bytes(&target, bytemuck::cast_slice(data)).await
    }

    async fn upload_bytes(&self, buffer: &Buffer<u32>, bytes: &[u8]) -> Result<()> {
        #[cfg(not(target_arch = "wasm32"))]
        if bytes.len() >= crate::host_copy::MIN_PARALLEL_BYTES {
            let write = |offset: usize, mut mapped: wgpu::WriteOnly<'_, [u8]>| {
                mapped.copy_from_slice(&bytes[offset..][..mapped.len()]);
            };
            return self.upload_by_ring(buffer, &write).await;
        }
        let mut offset = buffer.offset;
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let write = |_: &_| self.0.queue.write_buffer(&buffer.raw, offset, chunk);
            self.catch_errors(buffer.label, write).await?;
            offset += chunk.len() as u64;
            if chunk.len() == CHUNK_BYTES {
                self.batch().submit().await?;
            }
        }
        Ok(())
    }

    /// Writes `values` into the first slots of `uniforms`, in the same order as [`Gpu::upload`].
    pub async fn set_uniforms<T: Pod>(&self, uniforms: &Uniforms<T>, values: &[T]) -> Result<()> {
        let mut words = vec![0_u32; values.len() * uniforms.stride / 4];
        let slots = bytemuck::cast_slice_mut::<u32, u8>(&mut words).chunks_mut(uniforms.stride);
        for (slot, value) in slots.zip(values) {
            slot[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
        }
        self.upload(&uniforms.words, 0, &words).await
    }

    /// The whole of `buffer`, after everything submitted so far.
    pub async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut batch = self.batch();
        let contents = batch.read(buffer, 0..buffer.len());
        batch.submit().await?;
        contents.collect().await
    }

    /// Reads the whole of `buffer` into `values`, which has its length. For a large buffer this is
    /// much faster than [`Gpu::read`]. It takes several submissions, so nothing may write the
    /// buffer until it ends.
    pub async fn read_into<T: Pod>(&self, buffer: &Buffer<T>, values: &mut [T]) -> Result<()> {
        check_room(buffer.len(), values.len())?;
        self.read_bytes(&buffer.cast(), bytemuck::cast_slice_mut(values)).await
    }

    async fn read_bytes(&self, words: &Buffer<u32>, bytes: &mut [u8]) -> Result<()> {
        let mut in_flight = VecDeque::new();
        for (first, chunk) in (0..).step_by(CHUNK_BYTES / 4).zip(bytes.chunks_mut(CHUNK_BYTES)) {
            // As bytes, since the elements may be less aligned than a word.
            let (chunk, _) = chunk.as_chunks_mut::<4>();
            let part = words.slice(first..first + chunk.len())?.cast();
            let mut batch = self.batch();
            in_flight.push_back((batch.read(&part, 0..part.len()), chunk));
            batch.submit().await?;
            if in_flight.len() == CHUNKS_IN_FLIGHT
                && let Some((readback, chunk)) = in_flight.pop_front()
            {
                readback.collect_into(chunk).await?;
            }
        }
        for (readback, chunk) in in_flight {
            readback.collect_into(chunk).await?;
        }
        Ok(())
    }

    /// Sends a word to the device and back, to learn whether it still works.
    pub async fn probe(&self) -> Result<()> {
        const WORD: u32 = 0x600d_f00d;
        let buffer = self.buffer_from("a probe", &[WORD]).await?;
        if self.read(&buffer).await? != [WORD] {
            self.0.health.mark_lost("it gave back other data than it was sent");
        }
        self.0.health.check()
    }
}
