//! Reading from the device: asked for now, collected later.
//!
//! Every read has a staging buffer of its own until it is collected, so none is overwritten or
//! dropped however far the device runs ahead.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use crate::buffer::bytes_of;
use crate::health::{Pending, Signal};
use crate::memory::Charge;
use crate::{Error, Gpu, Result};

/// A ticket for data on its way from the device.
#[must_use = "collect the readback to get its data"]
pub struct Readback<T> {
    buffer: Arc<OnceLock<wgpu::Buffer>>,
    mapped: Pending,
    len: usize,
    _charge: Charge,
    element: PhantomData<T>,
}

impl<T: Pod> Readback<T> {
    /// The data, once its batch has run.
    pub async fn collect(self) -> Result<Vec<T>> {
        self.mapped.wait().await?;
        let buffer = self.buffer.get().ok_or(Error::NotSubmitted)?;
        let view = buffer.get_mapped_range(..).map_err(|e| Error::DeviceLost(e.to_string()))?;
        Ok(bytemuck::pod_collect_to_vec(&view[..self.len * size_of::<T>()]))
    }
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
        let _charge = gpu.0.memory.charge(bytes);
        (staging, Readback { buffer, mapped, len, _charge, element: PhantomData })
    }

    /// The buffer is made here, inside the batch's error scopes.
    pub fn copy_from(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        offset: u64,
    ) {
        let buffer = self.buffer.get_or_init(|| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size: self.bytes.max(wgpu::MAP_ALIGNMENT),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        encoder.copy_buffer_to_buffer(source, offset, buffer, 0, self.bytes);
    }

    pub fn map(self) {
        let Some(buffer) = self.buffer.get() else { return };
        // With its ticket gone the buffer would be freed mid-map, which reads as a lost device.
        let keep_alive = buffer.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
            match outcome {
                Ok(()) => self.mapped.done(),
                Err(_) => self.mapped.lost("it failed to deliver a read"),
            }
            drop(keep_alive);
        });
    }
}
