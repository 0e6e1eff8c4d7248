//! The window's device: what is asked of it, whether the world runs on it, and its loss.

use std::time::Duration;

use eframe::egui_wgpu::RenderState;
use eframe::wgpu;
use gigaplate_engine::Backend;
use gigaplate_engine::runtime::{AdapterKind, interop};

/// It gives up after this many losses, each soon after the last.
const MOST_LOSSES: u32 = 3;
const SOON: Duration = Duration::from_secs(60);

/// Where the world runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendChoice {
    /// On the window's GPU if that is hardware, and else on the CPU.
    #[default]
    Auto,
    /// On the CPU.
    Cpu,
    /// On a GPU whose name contains this, even a software one.
    Gpu(String),
}

#[derive(Default)]
pub struct Losses(u32);

impl Losses {
    /// Counts that of a device which has lasted so long.
    pub fn are_too_many(&mut self, lasted: Duration) -> bool {
        self.0 = if lasted < SOON { self.0 + 1 } else { 1 };
        self.0 == MOST_LOSSES
    }
}

pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("gigaplate"),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

/// It stands in for WebGPU, and has no compute shaders.
pub fn is_webgl(state: &RenderState) -> bool {
    state.adapter.get_info().backend == wgpu::Backend::Gl
}

/// Gives the backend for the world.
pub fn adopt(
    state: &RenderState,
    choice: &BackendChoice,
    on_loss: impl Fn(String) + Send + 'static,
) -> Backend {
    let gpu = interop::adopt(state.device.clone(), state.queue.clone());
    let report_loss = interop::loss_reporter(&gpu);
    state.device.set_device_lost_callback(move |_, cause| {
        report_loss(&cause);
        on_loss(cause);
    });
    match choice {
        _ if is_webgl(state) => Backend::Cpu,
        BackendChoice::Auto if gpu.report().kind == AdapterKind::Software => Backend::Cpu,
        BackendChoice::Cpu => Backend::Cpu,
        _ => Backend::Gpu(gpu),
    }
}
