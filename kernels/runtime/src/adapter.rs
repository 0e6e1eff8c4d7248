//! Finding adapters, and choosing one.

use crate::error::{Error, Result};
use crate::visible_devices;

/// The kind of processor behind an adapter, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum AdapterKind {
    /// A graphics card with its own memory.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual GPU, or one that does not say.
    Other,
    /// A driver that runs shaders on the CPU.
    Software,
}

impl AdapterKind {
    pub(crate) fn of(device: wgpu::DeviceType) -> Self {
        match device {
            wgpu::DeviceType::DiscreteGpu => Self::Discrete,
            wgpu::DeviceType::IntegratedGpu => Self::Integrated,
            wgpu::DeviceType::Cpu => Self::Software,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => Self::Other,
        }
    }
}

/// The limits that decide how large a problem fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one storage buffer.
    pub buffer_bytes: u64,
    /// Storage buffers that a kernel may bind.
    pub storage_buffers: u32,
    /// Texels along one side of a texture.
    pub texture_side: u32,
    /// Workgroups along one axis of a dispatch.
    pub groups_per_axis: u32,
    /// Bytes of memory that the threads of a workgroup share.
    pub workgroup_bytes: u32,
    /// Threads in a workgroup that is one row.
    pub workgroup_threads: u32,
}

impl Limits {
    fn of(limits: &wgpu::Limits) -> Self {
        Self {
            buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
            texture_side: limits.max_texture_dimension_2d,
            groups_per_axis: limits.max_compute_workgroups_per_dimension,
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            workgroup_threads: (limits.max_compute_invocations_per_workgroup)
                .min(limits.max_compute_workgroup_size_x),
        }
    }
}

/// An adapter or a device, described for people and for sizing work.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterReport {
    /// The product name.
    pub name: String,
    /// The PCI address, which tells equal cards apart. It is empty where the driver gives none.
    pub address: String,
    /// Hardware or software.
    pub kind: AdapterKind,
    /// The graphics API: vulkan, metal, dx12 or webgpu.
    pub api: &'static str,
    /// The driver's name and version.
    pub driver: String,
    /// The limits on the size of a problem.
    pub limits: Limits,
    /// Whether dispatches can be timed on the device.
    pub timestamps: bool,
}

impl AdapterReport {
    pub(crate) fn new(
        info: wgpu::AdapterInfo,
        limits: &wgpu::Limits,
        features: wgpu::Features,
    ) -> Self {
        Self {
            kind: AdapterKind::of(info.device_type),
            // Browsers seldom give a name.
            name: if info.name.is_empty() { "WebGPU".to_owned() } else { info.name },
            address: info.device_pci_bus_id,
            api: info.backend.to_str(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            limits: Limits::of(limits),
            timestamps: features.contains(wgpu::Features::TIMESTAMP_QUERY),
        }
    }

    pub(crate) fn of(adapter: &wgpu::Adapter) -> Self {
        Self::new(adapter.get_info(), &adapter.limits(), adapter.features())
    }

    /// The name, and the address if there is one.
    pub fn label(&self) -> String {
        match self.address.as_str() {
            "" => self.name.clone(),
            address => format!("{} at {address}", self.name),
        }
    }
}

/// How [`Gpu::request`](crate::Gpu::request) picks and opens a device.
///
/// By default it takes the best hardware adapter, with the largest limits that it offers. It uses
/// only the cards listed in `CUDA_VISIBLE_DEVICES`, or in AMD's or Intel's equivalent. A Slurm job
/// with no such list gets no hardware adapter.
#[derive(Debug, Clone, Default)]
pub struct GpuOptions {
    name: Option<String>,
    allow_software: bool,
    pub(crate) browser_conditions: bool,
    pub(crate) memory_budget: Option<u64>,
}

impl GpuOptions {
    /// Considers only adapters whose [label](AdapterReport::label) contains `part`, in any letter case.
    #[must_use]
    pub fn named(self, part: &str) -> Self {
        Self { name: Some(part.to_lowercase()), ..self }
    }

    /// Accepts a software adapter when there is nothing better.
    #[must_use]
    pub fn allow_software(self, allow_software: bool) -> Self {
        Self { allow_software, ..self }
    }

    /// Opens the device as a browser would: default limits, no optional features, and runtime
    /// checks in every shader.
    #[must_use]
    pub fn browser_conditions(self, browser_conditions: bool) -> Self {
        Self { browser_conditions, ..self }
    }

    /// Refuses allocations beyond `bytes` in all, as [`Error::OutOfMemory`].
    #[must_use]
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// The best of `adapters` that meets these options.
    pub(crate) fn choose_among(&self, adapters: Vec<wgpu::Adapter>) -> Result<wgpu::Adapter> {
        let (usable, mut rejected) = ranked(adapters);
        let has_hidden = !rejected.is_empty();
        for (adapter, report) in usable {
            let label = report.label();
            let named = self.name.as_ref().is_none_or(|name| label.to_lowercase().contains(name));
            if named && (self.allow_software || report.kind != AdapterKind::Software) {
                return Ok(adapter);
            }
            rejected.push(label);
        }
        let found = rejected.join("; ");
        Err(Error::NoAdapter(match &self.name {
            _ if rejected.is_empty() => "no driver offers an adapter".to_owned(),
            Some(name) => format!("no usable adapter is named \"{name}\" (found: {found})"),
            None if has_hidden => format!("no adapter is usable (found: {found})"),
            None => format!("there are only software adapters ({found})"),
        }))
    }
}

/// Every adapter that this process may use, best first.
pub async fn adapters() -> Vec<AdapterReport> {
    ranked(enumerate_adapters().await).0.into_iter().map(|(_, report)| report).collect()
}

fn instance() -> wgpu::Instance {
    let create =
        || wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    // Dropping the last instance unloads the drivers, which is unsafe once other threads have used
    // them.
    #[cfg(not(target_arch = "wasm32"))]
    let create = || {
        static INSTANCE: std::sync::OnceLock<wgpu::Instance> = std::sync::OnceLock::new();
        INSTANCE.get_or_init(create).clone()
    };
    create()
}

pub(crate) async fn enumerate_adapters() -> Vec<wgpu::Adapter> {
    let instance = instance();
    // A browser offers one adapter, and by default that is the low-power one.
    if cfg!(target_arch = "wasm32") {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance.request_adapter(&options).await.into_iter().collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::PRIMARY).await
    }
}

/// The adapters that this process may use, best first, and a description of each of the others.
fn ranked(adapters: Vec<wgpu::Adapter>) -> (Vec<(wgpu::Adapter, AdapterReport)>, Vec<String>) {
    let infos: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
    let (mut usable, mut hidden) = (Vec::new(), Vec::new());
    for (adapter, rank) in adapters.into_iter().zip(visible_devices::ranks(&infos)) {
        let report = AdapterReport::of(&adapter);
        match rank {
            Ok(rank) => usable.push((rank, adapter, report)),
            Err(cause) => hidden.push(format!("{}, {cause}", report.label())),
        }
    }
    usable.sort_by_key(|(rank, _, report)| (report.kind, *rank));
    (usable.into_iter().map(|(_, adapter, report)| (adapter, report)).collect(), hidden)
}
