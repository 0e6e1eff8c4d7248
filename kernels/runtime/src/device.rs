//! An open device, and the error scopes that turn its faults into values.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::health::{Health, Pending};
use crate::kernel::{Kernel, KernelKey};
use crate::memory::Ledger;
use crate::readback::Pool;
use crate::{AdapterReport, Error, GpuOptions, MemoryUse, Result};

/// A device and its queue. Clones share them.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub report: AdapterReport,
    pub always_check: bool,
    pub memory: Arc<Ledger>,
    pub health: Arc<Health>,
    pub in_flight: Mutex<VecDeque<Pending>>,
    pub staging: Pool,
    pub kernels: Mutex<HashMap<KernelKey, Kernel>>,
    #[cfg(not(target_arch = "wasm32"))]
    pub waiter: crate::wait::Waiter,
}

impl Gpu {
    /// Opens the best adapter that meets `options`.
    pub async fn request(options: &GpuOptions) -> Result<Self> {
        let adapter = options.choose().await?;
        let mut descriptor = wgpu::DeviceDescriptor {
            label: Some("gigaplate"),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        if !options.browser_conditions {
            descriptor.required_limits = adapter.limits();
            descriptor.required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        }
        let (device, queue) = (adapter.request_device(&descriptor).await)
            .map_err(|error| Error::NoAdapter(format!("{}: {error}", adapter.get_info().name)))?;

        let gpu = Self::new(device, queue, options);
        let health = Arc::clone(&gpu.0.health);
        gpu.0.device.set_device_lost_callback(move |reason, message| {
            health.lose(&if message.is_empty() { format!("{reason:?}") } else { message });
        });
        Ok(gpu)
    }

    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue, options: &GpuOptions) -> Self {
        let health = Arc::<Health>::default();
        Self(Arc::new(Shared {
            report: AdapterReport::new(device.adapter_info(), &device.limits(), device.features()),
            always_check: options.browser_conditions,
            memory: Arc::new(Ledger::new(options.memory_budget)),
            in_flight: Mutex::default(),
            staging: Pool::default(),
            kernels: Mutex::default(),
            #[cfg(not(target_arch = "wasm32"))]
            waiter: crate::wait::Waiter::start(device.clone(), Arc::clone(&health)),
            health,
            device,
            queue,
        }))
    }

    /// The adapter, with the limits that this device was opened with.
    pub fn report(&self) -> &AdapterReport {
        &self.0.report
    }

    /// The memory that this device's buffers and textures hold.
    pub fn memory(&self) -> MemoryUse {
        self.0.memory.read()
    }

    /// Runs `work` inside error scopes, so that a fault comes back as a value. It never reaches
    /// the device's uncaptured-error handler, which panics or belongs to someone else.
    pub(crate) async fn guarded<T>(
        &self,
        label: &'static str,
        work: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.0.health.check()?;
        let (value, faults) = {
            let device = &self.0.device;
            let [validation, internal, memory] =
                [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
            (work(device), [memory.pop(), internal.pop(), validation.pop()])
        };
        for fault in faults {
            let Some(fault) = fault.await else { continue };
            self.0.health.check()?;
            return Err(match fault {
                wgpu::Error::OutOfMemory { .. } => {
                    Error::OutOfMemory { label, in_use: self.memory().in_use }
                }
                other => Error::Invalid { label, message: other.to_string() },
            });
        }
        self.0.health.check()?;
        Ok(value)
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.0.report.name).finish()
    }
}

/// Our locks guard plain lists, which a panic elsewhere cannot leave half-changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
