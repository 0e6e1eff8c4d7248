//! Opening a wgpu device.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::health::Health;

/// A wgpu device and its queue, with the record of whether the device is lost.
pub(crate) struct RawDevice {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub health: Arc<Health>,
}

impl RawDevice {
    pub async fn open(adapter: &wgpu::Adapter, browser_conditions: bool) -> Result<Self> {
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
        let callback_health = Arc::clone(&health);
        device.set_device_lost_callback(move |reason, message| {
            callback_health.mark_lost(&if message.is_empty() {
                format!("{reason:?}")
            } else {
                message
            });
        });
        Ok(Self { device, queue, health })
    }
}
