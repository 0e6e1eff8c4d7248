//! Sharing a device with other wgpu code. wgpu's types reach the public API only here.

pub use wgpu;

use crate::{Buffer, Gpu, GpuOptions};

/// Runs on the caller's own device, within its limits, and leaves its callbacks alone.
pub fn adopt(device: wgpu::Device, queue: wgpu::Queue) -> Gpu {
    Gpu::new(device, queue, &GpuOptions::default())
}

/// The device behind `gpu`.
pub fn device(gpu: &Gpu) -> &wgpu::Device {
    &gpu.0.device
}

/// The queue behind `gpu`.
pub fn queue(gpu: &Gpu) -> &wgpu::Queue {
    &gpu.0.queue
}

/// The buffer behind `buffer`. It has storage, copy-source and copy-destination usage.
pub fn buffer<T>(buffer: &Buffer<T>) -> &wgpu::Buffer {
    &buffer.raw
}
