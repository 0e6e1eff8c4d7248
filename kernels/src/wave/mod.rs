//! The wave equation on a grid, by leapfrog on a five-point stencil.
//!
//! The state is two grids, one after the other: the heights now, and those one step before. All
//! zeros is calm water. A step solves `u″ + damping · u′ = speed² · ∇²u`, and then adds the sources.
//! Barriers hold the height at zero, and so do the cells just beyond an edge unless the grid wraps.
//!
//! ```
//! use gigaplate_kernels::{Kernels, wave::Wave};
//!
//! # pollster::block_on(async {
//! let pond = Wave::new([64, 64], 0.5).source([32, 32], &[1.0]).barriers(|[x, _]| x == 40);
//! let state = Kernels::auto().await?.wave(&pond, &vec![0.0; pond.state_len()], 60).await?.value;
//! assert!(state[32 * 64 + 20] != 0.0 && state[32 * 64 + 44] == 0.0);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod cpu;
mod gpu;

use std::f32::consts::FRAC_1_SQRT_2;

use gigaplate_runtime::Buffer;

use crate::call::{Done, Family, Kernels};
use crate::error::{Error, Result, check_len, elements, finite, not_negative, positive, require};
use crate::mask::Mask;
use crate::plan::{Plan, Planner};

/// One thread adds all the sources on a cell, so this bounds its loop.
const MAX_SOURCES: usize = 1 << 14;

/// A medium, with its barriers and sources.
#[derive(Debug, Clone, PartialEq)]
pub struct Wave {
    size: [usize; 2],
    time_step: f32,
    speed: f32,
    spacing: f32,
    damping: f32,
    wraps: bool,
    barriers: Mask,
    sources: Vec<Source>,
    first_step: u32,
}

#[derive(Debug, Clone, PartialEq)]
struct Source {
    position: [usize; 2],
    signal: Vec<f32>,
    repeats: bool,
}

/// The weights of the stencil.
struct Weights {
    now: f32,
    before: f32,
    laplacian: f32,
}

impl Wave {
    /// A grid of this width and height, with a speed and a spacing of 1. It is stable while
    /// speed × time step ÷ spacing is at most 1/√2.
    pub fn new(size: [usize; 2], time_step: f32) -> Self {
        let (barriers, sources, first_step) = Default::default();
        Self {
            size,
            time_step,
            speed: 1.0,
            spacing: 1.0,
            damping: 0.0,
            wraps: false,
            barriers,
            sources,
            first_step,
        }
    }

    /// How fast waves travel.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The distance between cells.
    #[must_use]
    pub fn spacing(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }

    /// A wave's energy fades at this rate.
    #[must_use]
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Joins opposite edges.
    #[must_use]
    pub fn wrapped(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// Makes a barrier of each `[x, y]` for which `is_barrier` holds.
    #[must_use]
    pub fn barriers(self, is_barrier: impl Fn([usize; 2]) -> bool) -> Self {
        Self { barriers: Mask::new(self.size, is_barrier), ..self }
    }

    /// Adds one sample of `signal` to the height at `[x, y]` in each step, until it runs out.
    /// There may be 16,384 sources.
    #[must_use]
    pub fn source(mut self, position: [usize; 2], signal: &[f32]) -> Self {
        self.sources.push(Source { position, signal: signal.to_vec(), repeats: false });
        self
    }

    /// Like [`Wave::source`], but repeats `period` forever.
    #[must_use]
    pub fn repeating_source(mut self, position: [usize; 2], period: &[f32]) -> Self {
        self.sources.push(Source { position, signal: period.to_vec(), repeats: true });
        self
    }

    /// Starts the sources as if this many steps had run, to go on from an earlier call.
    #[must_use]
    pub fn first_step(self, first_step: u32) -> Self {
        Self { first_step, ..self }
    }

    /// The length of a state.
    pub fn state_len(&self) -> usize {
        self.size[0].saturating_mul(self.size[1]).saturating_mul(2)
    }

    fn check(&self, state: usize) -> Result<Weights> {
        let [width, height] = self.size;
        check_len("the state", state, elements("the state", &[2, width, height])?)?;
        positive("the time step", self.time_step)?;
        positive("the spacing", self.spacing)?;
        not_negative("the speed", self.speed)?;
        not_negative("the damping", self.damping)?;
        let count = self.sources.len();
        require(count <= MAX_SOURCES, "the number of sources", count, "at most 16,384")?;
        for Source { position, signal, .. } in &self.sources {
            let is_free = position[0] < width
                && position[1] < height
                && !self.barriers.contains(self.cell(*position));
            require(
                is_free,
                "the place of a source",
                position,
                "on the grid, and not on a barrier",
            )?;
            finite("a sample of a source", signal)?;
        }
        let courant = f64::from(self.speed) * f64::from(self.time_step) / f64::from(self.spacing);
        if courant as f32 > FRAC_1_SQRT_2 {
            let quantity = "speed × time step ÷ spacing";
            return Err(Error::Unstable { quantity, found: courant as f32, limit: FRAC_1_SQRT_2 });
        }
        let drag = 0.5 * f64::from(self.damping) * f64::from(self.time_step);
        let [now, before, laplacian] =
            [2.0, drag - 1.0, courant * courant].map(|w| (w / (1.0 + drag)) as f32);
        Ok(Weights { now, before, laplacian })
    }

    fn cell(&self, [x, y]: [usize; 2]) -> usize {
        y * self.size[0] + x
    }
}

impl Kernels {
    /// The state after `steps` steps.
    pub async fn wave(&self, wave: &Wave, state: &[f32], steps: usize) -> Result<Done<Vec<f32>>> {
        let weights = wave.check(state.len())?;
        let cpu = |state: &mut Vec<f32>| {
            cpu::advance(wave, &weights, state, steps);
            Ok(())
        };
        let plan = async |planner: &Planner, state: &_| planner.wave(wave, state, steps).await;
        self.call_update(Family::Wave, &[state.len() / 2, steps], state, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::wave`], in place. The sources play on from one run of the plan to the next.
    /// An odd number of steps costs a swap of the two grids.
    pub async fn wave(&self, wave: &Wave, state: &Buffer<f32>, steps: usize) -> Result<Plan> {
        let weights = wave.check(state.len())?;
        let mut builder = self.builder(&[], &[])?;
        gpu::advance(&mut builder, wave, &weights, state, steps).await?;
        builder.build().await
    }
}
