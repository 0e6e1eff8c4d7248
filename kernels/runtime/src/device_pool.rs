//! Idle devices, kept open for the next request. A device closes only if it is lost.
//!
//! NVIDIA's driver sometimes deadlocks if one device closes while another thread uses another.

use std::sync::Mutex;

use crate::lock::lock;
use crate::raw_device::RawDevice;

struct IdleDevice {
    raw: RawDevice,
    browser_conditions: bool,
}

static IDLE: Mutex<Vec<IdleDevice>> = Mutex::new(Vec::new());

pub(crate) fn put_back(raw: RawDevice, browser_conditions: bool) {
    lock(&IDLE).push(IdleDevice { raw, browser_conditions });
}

/// An idle device of this adapter that was opened under the same conditions.
pub(crate) fn take(adapter: &wgpu::Adapter, browser_conditions: bool) -> Option<RawDevice> {
    let wanted = (adapter.get_info(), browser_conditions);
    let matches =
        |idle: &IdleDevice| (idle.raw.device.adapter_info(), idle.browser_conditions) == wanted;
    let mut idle = lock(&IDLE);
    idle.iter().position(matches).map(|index| idle.swap_remove(index).raw)
}
