//! An open device, and the error scopes that turn its faults into values.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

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
    /// How it was opened, unless it was adopted.
    pub options: Option<GpuOptions>,
    pub memory: Arc<Ledger>,
    pub health: Arc<Health>,
    pub in_flight: Mutex<VecDeque<Pending>>,
    pub staging: Pool,
    pub kernels: Mutex<HashMap<KernelKey, Kernel>>,
    #[cfg(not(target_arch = "wasm32"))]
    pub waiter: crate::wait::Waiter,
}

/// A device as wgpu gives it, and what is known of its life.
pub(crate) struct Opened {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub health: Arc<Health>,
}

impl Opened {
    async fn on(adapter: &wgpu::Adapter, browser_conditions: bool) -> Result<Self> {
        let mut descriptor = wgpu::DeviceDescriptor {
            label: Some("gigaplate"),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        if !browser_conditions {
            descriptor.required_limits = adapter.limits();
            descriptor.required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        }
        let (device, queue) = (adapter.request_device(&descriptor).await)
            .map_err(|error| Error::NoAdapter(format!("{}: {error}", adapter.get_info().name)))?;
        let health = Arc::<Health>::default();
        let told = Arc::clone(&health);
        device.set_device_lost_callback(move |reason, message| {
            told.lose(&if message.is_empty() { format!("{reason:?}") } else { message });
        });
        Ok(Self { device, queue, health })
    }
}

impl Gpu {
    /// Opens the best adapter that meets `options`.
    ///
    /// Natively, a device whose last `Gpu` has gone stays open, empty, for a later request.
    pub async fn request(options: &GpuOptions) -> Result<Self> {
        let adapter = options.choose_among(crate::adapter::offered().await)?;
        #[cfg(not(target_arch = "wasm32"))]
        while let Some(spare) = crate::spare::take(&adapter, options.browser_conditions) {
            let gpu = Self::new(spare, Some(options.clone()));
            if gpu.finished().await.is_ok() {
                return Ok(gpu);
            }
        }
        let opened = Opened::on(&adapter, options.browser_conditions).await?;
        Ok(Self::new(opened, Some(options.clone())))
    }

    pub(crate) fn new(opened: Opened, options: Option<GpuOptions>) -> Self {
        let Opened { device, queue, health } = opened;
        Self(Arc::new(Shared {
            report: AdapterReport::new(device.adapter_info(), &device.limits(), device.features()),
            memory: Arc::new(Ledger::new(options.as_ref().and_then(|o| o.memory_budget))),
            options,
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

    /// Sends a word to the device and back, to learn whether it still works.
    pub async fn probe(&self) -> Result<()> {
        const WORD: u32 = 0x600d_f00d;
        let buffer = self.buffer_from("a probe", &[WORD]).await?;
        if self.read(&buffer).await? != [WORD] {
            self.0.health.lose("it gave back other data than it was sent");
        }
        self.0.health.check()
    }

    /// Resolves, with the cause, when the device is lost.
    ///
    /// An adopted device keeps its owner's callback, so its loss shows only when it is next used.
    pub async fn lost(&self) -> Error {
        let (_never_done, loss) = self.0.health.expect();
        let outcome = match self.0.health.check() {
            Ok(()) => loss.wait().await,
            lost => lost,
        };
        outcome.err().unwrap_or(Error::NotSubmitted)
    }

    /// Opens a new, empty device with the options of this one. An adopted device has none.
    pub async fn reopen(&self) -> Result<Self> {
        let adopted = || Error::NoAdapter("only its owner can replace an adopted device".into());
        Self::request(self.0.options.as_ref().ok_or_else(adopted)?).await
    }

    /// Runs `work` inside error scopes, so that a fault comes back as a value. It never reaches
    /// the device's uncaptured-error handler, which panics or belongs to someone else.
    pub(crate) async fn guarded<T>(
        &self,
        label: &'static str,
        work: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<T> {
        let (value, fault) = self.scoped(label, work).await?;
        fault.map(|()| value)
    }

    /// Like [`Gpu::guarded`], and keeps the value beside the fault.
    pub(crate) async fn scoped<T>(
        &self,
        label: &'static str,
        work: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<(T, Result<()>)> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.0.health.check()?;
        let (value, faults) = {
            let device = &self.0.device;
            let [validation, internal, memory] =
                [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
            (work(device), [memory.pop(), internal.pop(), validation.pop()])
        };
        let mut outcome = Ok(());
        for fault in faults {
            outcome = outcome.and(match fault.await {
                None => Ok(()),
                Some(wgpu::Error::OutOfMemory { .. }) => {
                    Err(Error::OutOfMemory { label, in_use: self.memory().in_use })
                }
                Some(other) => Err(Error::Invalid { label, message: other.to_string() }),
            });
        }
        self.0.health.check()?;
        Ok((value, outcome))
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.0.report.name).finish()
    }
}
