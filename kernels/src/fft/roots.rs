//! Roots of unity, computed in `f64`: a shader's own sines are good to only 11 bits.

use std::f64::consts::TAU;

use gigaplate_runtime::Buffer;
use num_complex::Complex32;

use crate::error::Result;
use crate::plan::{Pass, Planner};

/// A root is looked up as the product of two table entries: one of this many fine roots, and a
/// coarse root whose power is a multiple of this.
const FINE_ROOTS: usize = 1024;

/// e^(-2πi · power / order)
pub(super) fn root(power: u64, order: u64) -> Complex32 {
    let (sin, cos) = (-TAU * (power % order) as f64 / order as f64).sin_cos();
    Complex32::new(cos as f32, sin as f32)
}

/// The roots of one order, on the device.
pub(super) struct Roots(Buffer<Complex32>);

impl Roots {
    /// Gives `pass` a function `root(power)`, for powers up to the order.
    pub fn give_to(&self, pass: Pass) -> Pass {
        let pass = pass.include(include_str!("roots.wgsl")).constant("FINE_ROOTS", FINE_ROOTS);
        pass.reads("roots", "vec2f", &self.0)
    }
}

impl Planner {
    pub(super) async fn roots(&self, order: usize) -> Result<Roots> {
        let powers = (0..FINE_ROOTS).chain((0..=order).step_by(FINE_ROOTS));
        let roots = || powers.map(|power| root(power as u64, order as u64)).collect();
        Ok(Roots(self.table("roots", &[order], roots).await?))
    }

    pub(super) async fn with_roots(&self, pass: Pass, order: usize) -> Result<Pass> {
        Ok(self.roots(order).await?.give_to(pass))
    }
}
