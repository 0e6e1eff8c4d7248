//! Uploading to buffers, and reading a whole one back.

use bytemuck::Pod;

use crate::buffer::{Buffer, Uniforms, bytes_of};
use crate::device::Gpu;
use crate::error::{Error, Result};

/// An upload is staged in chunks of this size, so the host never holds a second copy of a large
/// one.
const UPLOAD_CHUNK_BYTES: usize = 16 << 20;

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
        let mut offset = buffer.offset + bytes_of::<T>(start);
        for chunk in bytemuck::cast_slice::<T, u8>(data).chunks(UPLOAD_CHUNK_BYTES) {
            let write = |_: &_| self.0.queue.write_buffer(&buffer.raw, offset, chunk);
            self.catch_errors(buffer.label, write).await?;
            offset += chunk.len() as u64;
            if chunk.len() == UPLOAD_CHUNK_BYTES {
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
