//! Gravity between all pairs of bodies in three dimensions.
//!
//! A step is the leapfrog, as half a drift, a kick and half a drift. It is symplectic and
//! reversible, so energy wobbles but does not creep. Softening is Plummer's: it adds its square to
//! each squared distance. With none, two bodies in the same place ignore each other.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::nbody::{Body, Gravity};
//!
//! # pollster::block_on(async {
//! let sun = Body { position: [0.0; 3], mass: 1.0, velocity: [0.0; 3] };
//! let probe = Body { position: [1.0, 0.0, 0.0], mass: 0.0, velocity: [0.0, 1.0, 0.0] };
//! let gravity = Gravity::new(std::f32::consts::PI / 500.0);
//! let later = Kernels::auto().await?.nbody(&gravity, &[sun, probe], 500).await?.value;
//! assert!((later[1].position[0] + 1.0).abs() < 1e-3); // half an orbit
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod cpu;
mod gpu;

use bytemuck::{Pod, Zeroable};

use crate::call::Trip;
use crate::error::{check_len, elements, finite, not_negative};
use crate::plan::Values;
use crate::{Buffer, Done, Family, Kernels, Plan, Planner, Result};

/// One body.
#[derive(Debug, Clone, Copy, PartialEq, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    /// Where it is.
    pub position: [f32; 3],
    /// With zero it feels the others and does not pull them.
    pub mass: f32,
    /// How it moves.
    pub velocity: [f32; 3],
}

/// The energy of all the bodies.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Energy {
    /// Of their motion.
    pub kinetic: f32,
    /// Of each pair, with the softening.
    pub potential: f32,
}

impl Energy {
    /// What the steps conserve.
    pub fn total(&self) -> f32 {
        self.kinetic + self.potential
    }
}

/// The law and the time step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gravity {
    time_step: f32,
    constant: f32,
    softening: f32,
}

impl Gravity {
    /// G is 1, with no softening. A negative step runs backwards.
    pub fn new(time_step: f32) -> Self {
        Self { time_step, constant: 1.0, softening: 0.0 }
    }

    /// G.
    #[must_use]
    pub fn constant(self, constant: f32) -> Self {
        Self { constant, ..self }
    }

    /// The distance within which the pull fades.
    #[must_use]
    pub fn softening(self, softening: f32) -> Self {
        Self { softening, ..self }
    }

    fn values(&self) -> Result<Values> {
        finite("the time step", &[self.time_step])?;
        finite("the gravitational constant", &[self.constant])?;
        not_negative("the softening", self.softening)?;
        Ok(Values::default()
            .float("time_step", self.time_step)
            .float("constant", self.constant)
            .float("softening_squared", self.softening * self.softening))
    }
}

impl Kernels {
    /// The bodies after `steps` steps.
    pub async fn nbody(
        &self,
        gravity: &Gravity,
        bodies: &[Body],
        steps: usize,
    ) -> Result<Done<Vec<Body>>> {
        gravity.values()?;
        let count = elements("the input", &[bodies.len()])?;
        let cpu = |bodies: &mut Vec<Body>| {
            (0..steps).for_each(|_| cpu::step(gravity, bodies));
            Ok(())
        };
        let plan = async |planner: &Planner, state: &_| planner.nbody(gravity, state, steps).await;
        self.update(Family::NBody, &[count, count, steps], bodies, cpu, plan).await
    }

    /// The energy of the bodies.
    pub async fn nbody_energy(&self, gravity: &Gravity, bodies: &[Body]) -> Result<Done<Energy>> {
        gravity.values()?;
        let count = elements("the input", &[bodies.len()])?;
        let gpu = async |trip: &mut Trip| {
            let (bodies, energy) = (trip.input(bodies).await?, trip.output(1).await?);
            trip.run(trip.planner().nbody_energy(gravity, &bodies, &energy).await?).await?;
            Ok(trip.read(&energy).await?[0])
        };
        self.call(Family::NBody, &[count, count], || Ok(cpu::energy(gravity, bodies)), gpu).await
    }
}

impl Planner {
    /// Plans [`Kernels::nbody`], in place.
    pub async fn nbody(
        &self,
        gravity: &Gravity,
        bodies: &Buffer<Body>,
        steps: usize,
    ) -> Result<Plan<Gravity>> {
        let mut draft = self.draft(&[], &[])?;
        gpu::step(&mut draft, bodies);
        draft.repeat(steps);
        draft.finish_with(gravity, Gravity::values).await
    }

    /// Plans [`Kernels::nbody_energy`], into a buffer of one element.
    pub async fn nbody_energy(
        &self,
        gravity: &Gravity,
        bodies: &Buffer<Body>,
        energy: &Buffer<Energy>,
    ) -> Result<Plan<Gravity>> {
        check_len("the output", energy.len(), 1)?;
        let mut draft = self.draft_map(bodies, energy)?;
        gpu::energy(&mut draft, bodies, &energy.cast()).await?;
        draft.finish_with(gravity, Gravity::values).await
    }
}
