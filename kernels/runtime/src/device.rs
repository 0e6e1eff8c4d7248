//! An open device, and the error scopes that turn wgpu's errors into `Result`s.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use crate::adapter::{AdapterReport, GpuOptions};
use crate::error::{Error, Result};
use crate::health::{Health, Pending};
use crate::kernel::{Kernel, KernelKey};
use crate::memory::{MemoryTracker, MemoryUse};
use crate::raw_device::RawDevice;
use crate::staging_pool::StagingPool;

/// A device and its queue. Clones share them.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<GpuState>);

pub(crate) struct GpuState {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub report: AdapterReport,
    /// The options that opened it. `None` for an adopted device.
    pub options: Option<GpuOptions>,
    pub memory: Arc<MemoryTracker>,
    pub health: Arc<Health>,
    pub in_flight: Mutex<VecDeque<Pending>>,
    pub staging: StagingPool,
    #[cfg(not(target_arch = "wasm32"))]
    pub uploads: crate::upload_ring::UploadRing,
    pub kernels: Mutex<HashMap<KernelKey, Kernel>>,
    #[cfg(not(target_arch = "wasm32"))]
    pub waiter: crate::wait::Waiter,
}

#[cfg(not(target_arch = "wasm32"))]
impl Drop for GpuState {
    fn drop(&mut self) {
        if let (Some(options), Ok(())) = (&self.options, self.health.check()) {
            let (device, queue) = (self.device.clone(), self.queue.clone());
            let raw = RawDevice { device, queue, health: Arc::clone(&self.health) };
            crate::device_pool::put_back(raw, options.browser_conditions);
        }
    }
}

impl Gpu {
    pub(crate) fn new(raw: RawDevice, options: Option<GpuOptions>) -> Self {
        let RawDevice { device, queue, health } = raw;
        Self(Arc::new(GpuState {
            report: AdapterReport::new(device.adapter_info(), &device.limits(), device.features()),
            memory: Arc::new(MemoryTracker::new(options.as_ref().and_then(|o| o.memory_budget))),
            options,
            in_flight: Mutex::default(),
            staging: StagingPool::default(),
            #[cfg(not(target_arch = "wasm32"))]
            uploads: Default::default(),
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

    /// Resolves, with the cause, when the device is lost.
    ///
    /// An adopted device keeps its owner's callback, so its loss shows only when it is next used.
    pub async fn lost(&self) -> Error {
        let (_never_done, loss) = self.0.health.channel();
        let outcome = match self.0.health.check() {
            Ok(()) => loss.wait().await,
            lost => lost,
        };
        outcome.err().unwrap_or(Error::NotSubmitted)
    }

    /// Runs `work` inside error scopes, and returns the first error that it causes. So no error
    /// reaches the device's uncaptured-error handler, which panics or belongs to the host program.
    pub(crate) async fn catch_errors<T>(
        &self,
        label: &'static str,
        work: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<T> {
        let (value, error) = self.with_error_scopes(label, work).await?;
        error.map(|()| value)
    }

    /// Like [`Gpu::catch_errors`], but returns the value even if there was an error.
    pub(crate) async fn with_error_scopes<T>(
        &self,
        label: &'static str,
        work: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<(T, Result<()>)> {
        self.0.health.check()?;
        let (value, errors) = {
            let scopes = self.open_error_scopes();
            (work(&self.0.device), close_error_scopes(scopes))
        };
        Ok((value, self.first_error(label, errors).await?))
    }

    fn open_error_scopes(&self) -> [wgpu::ErrorScopeGuard; 3] {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        [Validation, Internal, OutOfMemory].map(|filter| self.0.device.push_error_scope(filter))
    }

    /// The outer error is the loss of the device.
    async fn first_error(
        &self,
        label: &'static str,
        errors: [impl Future<Output = Option<wgpu::Error>>; 3],
    ) -> Result<Result<()>> {
        let mut outcome = Ok(());
        for error in errors {
            outcome = outcome.and(match error.await {
                None => Ok(()),
                Some(wgpu::Error::OutOfMemory { .. }) => {
                    Err(Error::OutOfMemory { label, in_use: self.memory().in_use })
                }
                Some(other) => Err(Error::Invalid { label, message: other.to_string() }),
            });
        }
        self.0.health.check()?;
        Ok(outcome)
    }
}

fn close_error_scopes(
    [validation, internal, memory]: [wgpu::ErrorScopeGuard; 3],
) -> [impl Future<Output = Option<wgpu::Error>>; 3] {
    [memory.pop(), internal.pop(), validation.pop()]
}

/// Clones are equal. Two requests for one adapter open two devices, which are not.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.0.report.name).finish()
    }
}
