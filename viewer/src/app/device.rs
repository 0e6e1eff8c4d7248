//! Setting up the window's GPU device, choosing the world's backend, and counting device losses.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui_wgpu::{RenderState, WgpuSetupCreateNew};
use eframe::wgpu;
use gigaplate_engine::Backend;
use gigaplate_engine::runtime::{AdapterKind, interop};

/// The viewer gives up after this many losses in a row of devices that had a short lifetime.
const MAX_LOSSES: u32 = 3;
const SHORT_LIFETIME: Duration = Duration::from_secs(60);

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
pub struct LossCounter(u32);

impl LossCounter {
    /// Counts the loss of a device that lasted for `lifetime`.
    pub fn should_give_up(&mut self, lifetime: Duration) -> bool {
        self.0 = if lifetime < SHORT_LIFETIME { self.0 + 1 } else { 1 };
        self.0 == MAX_LOSSES
    }
}

pub fn loss_notice(cause: &str) -> String {
    format!("The GPU was lost ({cause}), and this is the world as it was.")
}

/// Asks for a device with the adapter's full limits.
pub fn wgpu_setup() -> WgpuSetupCreateNew {
    let descriptor = |adapter: &wgpu::Adapter| wgpu::DeviceDescriptor {
        label: Some("gigaplate"),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    WgpuSetupCreateNew {
        device_descriptor: Arc::new(descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    }
}

/// WebGL is the fallback where WebGPU is missing. It has no compute shaders.
pub fn is_webgl(render_state: &RenderState) -> bool {
    render_state.adapter.get_info().backend == wgpu::Backend::Gl
}

/// Shares the window's device with the engine, and returns the backend for the world. `on_loss` is
/// called with the cause if the device is lost.
pub fn adopt(
    render_state: &RenderState,
    choice: &BackendChoice,
    on_loss: impl Fn(String) + Send + 'static,
) -> Backend {
    let gpu = interop::adopt(render_state.device.clone(), render_state.queue.clone());
    let report_loss = interop::loss_reporter(&gpu);
    render_state.device.set_device_lost_callback(move |_, cause| {
        report_loss(&cause);
        on_loss(cause);
    });
    match choice {
        _ if is_webgl(render_state) => Backend::Cpu,
        BackendChoice::Auto if gpu.report().kind == AdapterKind::Software => Backend::Cpu,
        BackendChoice::Cpu => Backend::Cpu,
        _ => Backend::Gpu(gpu),
    }
}
