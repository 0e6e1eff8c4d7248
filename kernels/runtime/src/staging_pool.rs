//! Reusing the staging buffers of readbacks, since a driver can take longer to allocate one than to
//! fill it.

use std::sync::Mutex;

use crate::lock::lock;

const MAX_BYTES: u64 = 64 << 20;
const MAX_BUFFERS: usize = 64;

/// Idle staging buffers, oldest first. Their sizes are powers of two.
#[derive(Default)]
pub(crate) struct StagingPool(Mutex<Vec<wgpu::Buffer>>);

impl StagingPool {
    pub fn take(&self, device: &wgpu::Device, bytes: u64) -> wgpu::Buffer {
        let size = if bytes <= MAX_BYTES { bytes.next_power_of_two() } else { bytes };
        let mut idle = lock(&self.0);
        match idle.iter().position(|buffer| buffer.size() == size) {
            Some(nth) => idle.remove(nth),
            None => device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        }
    }

    pub fn put_back(&self, buffer: &wgpu::Buffer) {
        buffer.unmap();
        let mut idle = lock(&self.0);
        idle.push(buffer.clone());
        while idle.len() > MAX_BUFFERS
            || idle.iter().map(wgpu::Buffer::size).sum::<u64>() > MAX_BYTES
        {
            idle.remove(0);
        }
    }
}
