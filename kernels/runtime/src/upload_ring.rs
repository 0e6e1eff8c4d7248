//! Large uploads, through a ring of mapped buffers. The host fills one while the device empties
//! another. `Queue::write_buffer` would allocate for each write, and fill on one thread.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::buffer::Buffer;
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::health::Pending;
use crate::host_copy;
use crate::lock::lock;
use crate::readback::Staging;
use crate::transfer::{CHUNK_BYTES, CHUNKS_IN_FLIGHT};

/// Buffers of a chunk each, oldest first. Each is mapped again once the device has read it.
#[derive(Default)]
pub(crate) struct UploadRing(Mutex<VecDeque<(wgpu::Buffer, Pending)>>);

impl Gpu {
    /// Writes `bytes` to all of `target`.
    pub(crate) async fn upload_by_ring(&self, target: &Buffer<u32>, bytes: &[u8]) -> Result<()> {
        for (first, chunk) in (0..).step_by(CHUNK_BYTES / 4).zip(bytes.chunks(CHUNK_BYTES)) {
            let buffer = self.mapped_upload_buffer().await?;
            {
                let mut view = (buffer.get_mapped_range_mut(..chunk.len() as u64))
                    .map_err(|error| Error::DeviceLost(error.to_string()))?;
                host_copy::to_mapped(chunk, view.slice(..));
            }
            self.catch_errors(target.label, |_| buffer.unmap()).await?;
            let (staging, mapped_again) = Staging::for_upload(self, &buffer);
            let part = target.slice(first..first + chunk.len() / 4)?;
            let mut batch = self.batch();
            batch.write(staging, &part);
            batch.submit().await?;
            let mut ring = lock(&self.0.uploads.0);
            if ring.len() < CHUNKS_IN_FLIGHT {
                ring.push_back((buffer, mapped_again));
            }
        }
        Ok(())
    }

    async fn mapped_upload_buffer(&self) -> Result<wgpu::Buffer> {
        let oldest = {
            let mut ring = lock(&self.0.uploads.0);
            if ring.len() == CHUNKS_IN_FLIGHT { ring.pop_front() } else { None }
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
