//! Two-dimensional flow by the lattice Boltzmann method, D2Q9.
//!
//! Lengths are in cells and times in steps, with x to the right and y up: the first row is the
//! bottom one. Keep speeds near 0.1 or below, since the error grows with their square.
//!
//! The equilibrium is He and Luo's incompressible one. Collisions have two relaxation times, chosen
//! so that a wall lies exactly half a cell out at any viscosity. The state is nine grids, each a
//! population minus its value at rest, so a state of zeros is fluid at rest.
//!
//! [`Fluid::stabilised`] suits flows that the grid cannot resolve, and [`Fluid::half_precision`]
//! trades accuracy for speed on a GPU.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::fluid::{Field, Fluid, Side};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! let shear = Fluid::new([4, 5], 0.2).left_right(Side::Periodic, Side::Periodic);
//! let shear = shear.bottom_top(Side::Wall, Side::Moving(0.1));
//! let state = kernels.fluid(&shear, &vec![0.0; shear.state_len()], 500).await?.value;
//! let speeds = kernels.fluid_field(&shear, Field::VelocityX, &state).await?.value;
//! assert!((speeds[2 * 4] - 0.05).abs() < 1e-5); // half the lid's speed, half way up
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod collision;
mod cpu;
mod gpu;
mod half;
mod lattice;
mod measure;
mod setup;

use gigaplate_runtime::Buffer;

pub use self::measure::Field;
pub use self::setup::{Fluid, Side};
use crate::call::{Done, Family, Kernels};
use crate::error::Result;
use crate::plan::{Plan, Planner};

impl Kernels {
    /// The state after `steps` steps, or [`Error::Diverged`](crate::Error::Diverged) if a cell
    /// stops being finite or reaches a speed of 1.
    pub async fn fluid(
        &self,
        fluid: &Fluid,
        state: &[f32],
        steps: usize,
    ) -> Result<Done<Vec<f32>>> {
        let lattice = fluid.lattice(state.len())?;
        let cpu = |state: &mut Vec<f32>| cpu::advance(&lattice, state, steps);
        let plan = async |planner: &Planner, state: &_| {
            gpu::advance(planner, &lattice, state, steps).await
        };
        self.call_update(Family::Fluid, &[lattice.cells(), steps], state, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::fluid`], in place. [`Plan::run`] and [`Plan::finished`] report divergence.
    /// An odd number of steps costs a copy of the state, and so does each end of a run in half
    /// precision.
    pub async fn fluid(&self, fluid: &Fluid, state: &Buffer<f32>, steps: usize) -> Result<Plan> {
        gpu::advance(self, &fluid.lattice(state.len())?, state, steps).await
    }
}
