//! The GPU plumbing that Gigaplate's engine and kernels share.
//!
//! Open a [`Gpu`], allocate typed [`Buffer`]s, compile a [`Kernel`] from one descriptor, record
//! any number of dispatches and reads into a [`Batch`], and submit it. Nothing here blocks:
//! results arrive through futures, which work under any executor and in a browser.
//!
//! ```
//! use gigaplate_runtime::{Binding, Gpu, GpuOptions, KernelDescriptor};
//!
//! const DOUBLE: &str = "
//!     @group(0) @binding(0) var<storage, read_write> values: array<u32>;
//!     @compute @workgroup_size(1)
//!     fn main(@builtin(global_invocation_id) id: vec3<u32>) { values[id.x] *= 2u; }";
//!
//! # pollster::block_on(async {
//! let gpu = Gpu::request(&GpuOptions::default().allow_software(true)).await?;
//! let values = gpu.buffer_from("values", &[1_u32, 2, 3]).await?;
//! let kernel = gpu.kernel(&KernelDescriptor::new("double", DOUBLE, &[Binding::READ_WRITE])).await?;
//! let double = gpu.bind(&kernel, &[values.resource()]).await?;
//!
//! let mut batch = gpu.batch();
//! batch.dispatch(&double, [3, 1, 1]);
//! let doubled = batch.read(&values, 0..3);
//! batch.submit().await?;
//! assert_eq!(doubled.collect().await?, [2, 4, 6]);
//! # Ok::<(), gigaplate_runtime::Error>(()) }).unwrap();
//! ```

// wgpu's handles are not `Send` in a browser, where there is one thread.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

mod adapter;
mod batch;
mod binding;
mod bound_kernel;
mod buffer;
mod compile;
mod device;
#[cfg(not(target_arch = "wasm32"))]
mod device_pool;
mod diagnostic;
mod error;
mod health;
mod host_copy;
pub mod interop;
mod kernel;
mod lock;
#[cfg(not(target_arch = "wasm32"))]
mod loss;
mod memory;
mod raw_device;
mod readback;
mod request;
mod staging_pool;
mod texture;
mod timing;
mod transfer;
#[cfg(not(target_arch = "wasm32"))]
mod upload_ring;
mod usage;
mod visible_devices;
#[cfg(not(target_arch = "wasm32"))]
mod wait;

pub use adapter::{AdapterKind, AdapterReport, GpuOptions, Limits, adapters};
pub use batch::Batch;
pub use binding::{Binding, Resource};
pub use bound_kernel::BoundKernel;
pub use buffer::{Buffer, Uniforms};
pub use device::Gpu;
pub use diagnostic::{Diagnostic, Severity};
pub use error::{Error, Result};
pub use kernel::{Kernel, KernelDescriptor};
pub use memory::MemoryUse;
pub use readback::Readback;
pub use texture::Texture;
pub use timing::{DispatchTime, Timings};
pub use usage::Usage;
