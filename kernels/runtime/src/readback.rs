//! Reading from the device: asked for now, collected later.
//!
//! Every read has a staging buffer of its own until it is collected, so none is overwritten or
//! dropped however far the device runs ahead.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::Pod;

use crate::buffer::bytes_of;
use crate::health::{Pending, Signal};
use crate::lock::lock;
use crate::memory::Charge;
use crate::{Error, Gpu, Result};

/// Staging buffers that have been read are kept up to this size in all, since a driver can take
/// longer to allocate one than to fill it.
const POOL_BYTES: u64 = 64 << 20;
const POOL_BUFFERS: usize = 64;

/// Staging buffers to use again, oldest first. Their sizes are powers of two.
#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<wgpu::Buffer>>);

impl Pool {
    fn take(&self, device: &wgpu::Device, bytes: u64) -> wgpu::Buffer {
        let size = if bytes <= POOL_BYTES { bytes.next_power_of_two() } else { bytes };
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

    fn put_back(&self, buffer: &wgpu::Buffer) {
        buffer.unmap();
        let mut idle = lock(&self.0);
        idle.push(buffer.clone());
        while idle.len() > POOL_BUFFERS
            || idle.iter().map(wgpu::Buffer::size).sum::<u64>() > POOL_BYTES
        {
            idle.remove(0);
        }
    }
}

/// A ticket for data on its way from the device.
#[must_use = "collect the readback to get its data"]
pub struct Readback<T> {
    buffer: Arc<OnceLock<wgpu::Buffer>>,
    mapped: Pending,
    len: usize,
    gpu: Gpu,
    _charge: Charge,
    element: PhantomData<T>,
}

impl<T: Pod> Readback<T> {
    /// The data, once its batch has run.
    pub async fn collect(self) -> Result<Vec<T>> {
        self.mapped.wait().await?;
        let buffer = self.buffer.get().ok_or(Error::NotSubmitted)?;
        let bytes = bytes_of::<T>(self.len);
        let view = (buffer.get_mapped_range(..mapped_bytes(bytes)))
            .map_err(|e| Error::DeviceLost(e.to_string()))?;
        let values = bytemuck::pod_collect_to_vec(&view[..bytes as usize]);
        drop(view);
        self.gpu.guarded("a readback", |_| self.gpu.0.staging.put_back(buffer)).await?;
        Ok(values)
    }
}

fn mapped_bytes(bytes: u64) -> u64 {
    bytes.max(wgpu::MAP_ALIGNMENT)
}

/// The batch's end of a [`Readback`].
pub(crate) struct Staging {
    buffer: Arc<OnceLock<wgpu::Buffer>>,
    bytes: u64,
    mapped: Signal,
}

impl Staging {
    pub fn new<T>(gpu: &Gpu, len: usize) -> (Self, Readback<T>) {
        let (signal, mapped) = gpu.0.health.expect();
        let (buffer, bytes) = (Arc::<OnceLock<_>>::default(), bytes_of::<T>(len));
        let staging = Self { buffer: Arc::clone(&buffer), bytes, mapped: signal };
        gpu.0.memory.read_back.fetch_add(bytes, Relaxed);
        let _charge = gpu.0.memory.charge(bytes);
        (staging, Readback { buffer, mapped, len, gpu: gpu.clone(), _charge, element: PhantomData })
    }

    /// The buffer is made here, inside the batch's error scopes.
    pub fn copy_from(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        offset: u64,
    ) {
        let buffer =
            self.buffer.get_or_init(|| gpu.0.staging.take(&gpu.0.device, mapped_bytes(self.bytes)));
        encoder.copy_buffer_to_buffer(source, offset, buffer, 0, self.bytes);
    }

    pub fn map(self) {
        let Some(buffer) = self.buffer.get() else { return };
        // With its ticket gone the buffer would be freed mid-map, which reads as a lost device.
        let keep_alive = buffer.clone();
        buffer.map_async(wgpu::MapMode::Read, ..mapped_bytes(self.bytes), move |outcome| {
            match outcome {
                Ok(()) => self.mapped.done(),
                Err(_) => self.mapped.lost("it failed to deliver a read"),
            }
            drop(keep_alive);
        });
    }
}
