//! Requesting a [`Gpu`]: an idle device from the pool if one works, or else a new one.

use crate::adapter::{GpuOptions, enumerate_adapters};
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::raw_device::RawDevice;

impl Gpu {
    /// Opens the best adapter that meets `options`.
    ///
    /// Natively, a device whose last `Gpu` has gone stays open, empty, for a later request.
    pub async fn request(options: &GpuOptions) -> Result<Self> {
        let adapter = options.choose_among(enumerate_adapters().await)?;
        #[cfg(not(target_arch = "wasm32"))]
        while let Some(idle) = crate::device_pool::take(&adapter, options.browser_conditions) {
            let gpu = Self::new(idle, Some(options.clone()));
            if gpu.finished().await.is_ok() {
                return Ok(gpu);
            }
        }
        let raw = RawDevice::open(&adapter, options.browser_conditions).await?;
        Ok(Self::new(raw, Some(options.clone())))
    }

    /// Opens a new, empty device with the options of this one. An adopted device has none.
    pub async fn reopen(&self) -> Result<Self> {
        let adopted = || Error::NoAdapter("only its owner can replace an adopted device".into());
        Self::request(self.0.options.as_ref().ok_or_else(adopted)?).await
    }
}
