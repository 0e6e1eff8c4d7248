//! Reading from the device: a batch requests the data, and the caller collects it later.
//!
//! Every read has a staging buffer of its own until it is collected, so none is overwritten or
//! dropped however far the device runs ahead.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use crate::buffer::bytes_of;
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::health::{Pending, Signal};
use crate::host_copy;
use crate::memory::Allocation;

/// A pending read from the device.
#[must_use = "collect the readback to get its data"]
pub struct Readback<T> {
    bytes: RequestedBytes,
    len: usize,
    element: PhantomData<T>,
}

struct RequestedBytes {
    buffer: Arc<OnceLock<wgpu::Buffer>>,
    mapped: Pending,
    gpu: Gpu,
    _allocation: Allocation,
}

impl<T: Pod> Readback<T> {
    /// The data, once its batch has run.
    pub async fn collect(self) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(self.len);
        self.collect_into(&mut values).await.map(|()| values)
    }

    /// Like [`Readback::collect`], into a slice of the read's length.
    pub async fn collect_into(self, values: &mut [T]) -> Result<()> {
        check_room(self.len, values.len())?;
        self.bytes.collect_into(bytemuck::cast_slice_mut(values)).await
    }
}

impl RequestedBytes {
    async fn collect_into(self, target: &mut [u8]) -> Result<()> {
        self.mapped.wait().await?;
        let buffer = self.buffer.get().ok_or(Error::NotSubmitted)?;
        let view = (buffer.get_mapped_range(..mapped_bytes(target.len() as u64)))
            .map_err(|e| Error::DeviceLost(e.to_string()))?;
        host_copy::from_mapped(&view[..target.len()], target);
        drop(view);
        self.gpu.catch_errors("a readback", |_| self.gpu.0.staging.put_back(buffer)).await
    }
}

pub(crate) fn check_room(elements: usize, room: usize) -> Result<()> {
    let message = || format!("it has {elements} elements, and the slice for them has {room}");
    if elements == room {
        Ok(())
    } else {
        Err(Error::Invalid { label: "a read", message: message() })
    }
}

fn mapped_bytes(bytes: u64) -> u64 {
    bytes.max(wgpu::MAP_ALIGNMENT)
}

/// The batch's side of a transfer: it copies to or from a staging buffer, and then maps that.
pub(crate) struct Staging {
    buffer: Arc<OnceLock<wgpu::Buffer>>,
    bytes: u64,
    mode: wgpu::MapMode,
    mapped: Signal,
}

impl Staging {
    pub fn new<T>(gpu: &Gpu, len: usize) -> (Self, Readback<T>) {
        let (signal, mapped) = gpu.0.health.channel();
        let (buffer, bytes) = (Arc::<OnceLock<_>>::default(), bytes_of::<T>(len));
        let staging =
            Self { buffer: Arc::clone(&buffer), bytes, mode: wgpu::MapMode::Read, mapped: signal };
        gpu.0.memory.read_back.fetch_add(bytes, Relaxed);
        let _allocation = gpu.0.memory.track(bytes);
        let bytes = RequestedBytes { buffer, mapped, gpu: gpu.clone(), _allocation };
        (staging, Readback { bytes, len, element: PhantomData })
    }

    /// For a filled `buffer`. The `Pending` resolves when it can be filled again.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn for_upload(gpu: &Gpu, buffer: &wgpu::Buffer) -> (Self, Pending) {
        let (signal, mapped) = gpu.0.health.channel();
        let (buffer, bytes) = (Arc::new(buffer.clone().into()), buffer.size());
        (Self { buffer, bytes, mode: wgpu::MapMode::Write, mapped: signal }, mapped)
    }

    /// Records the copy of an upload.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, target: &crate::Buffer<u32>) {
        if let Some(buffer) = self.buffer.get() {
            let bytes = bytes_of::<u32>(target.len);
            encoder.copy_buffer_to_buffer(buffer, 0, &target.raw, target.offset, bytes);
        }
    }

    /// Records the copy of a read. The staging buffer is allocated here, so that the batch's error scopes
    /// cover it.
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
        // If the `Readback` is dropped, the buffer would be freed while it is being mapped, and
        // that failure looks like a lost device.
        let keep_alive = buffer.clone();
        buffer.map_async(self.mode, ..mapped_bytes(self.bytes), move |outcome| {
            match outcome {
                Ok(()) => self.mapped.done(),
                Err(_) => self.mapped.lost("it failed to finish a transfer"),
            }
            drop(keep_alive);
        });
    }
}
