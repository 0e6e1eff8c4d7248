//! Devices that are done with wait here for the next request, and close only if they are lost.
//!
//! NVIDIA's driver deadlocks now and then if one device closes while another thread uses another.

use std::sync::{Arc, Mutex};

use crate::device::{Opened, Shared};
use crate::lock::lock;

/// Each beside whether it was opened under a browser's conditions.
static SPARES: Mutex<Vec<(Opened, bool)>> = Mutex::new(Vec::new());

impl Drop for Shared {
    fn drop(&mut self) {
        if let (Some(options), Ok(())) = (&self.options, self.health.check()) {
            let (device, queue) = (self.device.clone(), self.queue.clone());
            let opened = Opened { device, queue, health: Arc::clone(&self.health) };
            lock(&SPARES).push((opened, options.browser_conditions));
        }
    }
}

pub(crate) fn take(adapter: &wgpu::Adapter, browser_conditions: bool) -> Option<Opened> {
    let wanted = (adapter.get_info(), browser_conditions);
    let mut spares = lock(&SPARES);
    let alike = |(opened, conditions): &(Opened, bool)| {
        (opened.device.adapter_info(), *conditions) == wanted
    };
    spares.iter().position(alike).map(|found| spares.swap_remove(found).0)
}
