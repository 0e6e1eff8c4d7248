//! Sharing a device with other wgpu code. wgpu's types reach the public API only here.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
pub use wgpu;

use crate::adapter::{AdapterKind, AdapterReport};
use crate::batch::Batch;
use crate::buffer::{Buffer, bytes_of};
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::raw_device::RawDevice;

/// Runs on the caller's own device, within its limits, and leaves its callbacks alone.
pub fn adopt(device: wgpu::Device, queue: wgpu::Queue) -> Gpu {
    Gpu::new(RawDevice { device, queue, health: Arc::default() }, None)
}

/// A function for the caller's device-lost callback to call, with the cause. Every wait on the
/// adopted device then fails at once.
pub fn loss_reporter(gpu: &Gpu) -> impl Fn(&str) + Send + Sync + use<> {
    let health = Arc::clone(&gpu.0.health);
    move |cause| health.mark_lost(cause)
}

/// The kind of an adapter, by which to rank it.
pub fn kind(adapter: &wgpu::Adapter) -> AdapterKind {
    AdapterKind::of(adapter.get_info().device_type)
}

/// The name and the address, as [`AdapterReport::label`] gives them.
pub fn label(adapter: &wgpu::Adapter) -> String {
    AdapterReport::of(adapter).label()
}

/// A view of `len` elements of the caller's own buffer, from `offset` bytes in.
///
/// To be bound, the offset must be a multiple of the device's alignment, which 256 always is.
pub fn wrap<T: Pod>(gpu: &Gpu, raw: &wgpu::Buffer, offset: u64, len: usize) -> Result<Buffer<T>> {
    let (label, bytes) = ("a wrapped buffer", bytes_of::<T>(len));
    if offset.saturating_add(bytes) > raw.size() {
        let message = format!("{bytes} bytes at {offset} overrun its {}", raw.size());
        return Err(Error::Invalid { label, message });
    }
    let allocation = Arc::new(gpu.0.memory.track(0));
    Ok(Buffer { raw: raw.clone(), offset, allocation, label, len, element: PhantomData })
}

/// Records the dispatches of `batch` into the caller's own encoder. Its reads are not delivered.
pub fn record(batch: Batch<'_>, encoder: &mut wgpu::CommandEncoder) {
    batch.record(encoder);
}

/// The device behind `gpu`.
pub fn device(gpu: &Gpu) -> &wgpu::Device {
    &gpu.0.device
}

/// The queue behind `gpu`.
pub fn queue(gpu: &Gpu) -> &wgpu::Queue {
    &gpu.0.queue
}

/// The buffer behind `buffer`, and the offset in bytes at which this view of it starts.
pub fn buffer<T>(buffer: &Buffer<T>) -> (&wgpu::Buffer, u64) {
    (&buffer.raw, buffer.offset)
}

// For the viewer, whose window makes wgpu calls of its own.
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use crate::loss::catch_loss;
