//! Plans inside another wgpu program.
//!
//! [`adopt`] the program's device, [`wrap`] its buffers, and [`record`] plans into its encoder.
//! Planning reports errors as values, and never touches the device's callbacks. The example
//! `own_device` does all of it.

pub use gigaplate_runtime::interop::{adopt, buffer, device, queue, wgpu, wrap};

use crate::plan::Plan;

/// Records the whole of `plan` into `encoder`, which must be of the plan's device.
///
/// Unlike [`Plan::submit`], this cannot split long work: keep each submission well under a second.
pub fn record<P>(plan: &Plan<P>, encoder: &mut wgpu::CommandEncoder) {
    for batch in plan.work.batches() {
        gigaplate_runtime::interop::record(batch, encoder);
    }
}
