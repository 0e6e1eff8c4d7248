//! Gravity between all pairs of bodies in three dimensions.
//!
//! A step is the drift-kick-drift leapfrog. It is symplectic and reversible, so the energy
//! oscillates but does not drift. Softening is Plummer's: its square is added to each squared
//! distance. With none, two bodies at the same position ignore each other.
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
use gigaplate_runtime::Buffer;

use crate::call::{Done, Family, GpuCall, Kernels};
use crate::error::{Result, elements, finite, not_negative};
use crate::plan::{Plan, Planner, UniformFields};

/// One body.
#[derive(Debug, Clone, Copy, PartialEq, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    /// Its position.
    pub position: [f32; 3],
    /// Its mass. A body of zero mass is attracted by the others, and does not attract them.
    pub mass: f32,
    /// Its velocity.
    pub velocity: [f32; 3],
}

/// The energy of all the bodies.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Energy {
    /// The kinetic energy.
    pub kinetic: f32,
    /// The potential energy of all pairs, with softening.
    pub potential: f32,
}

impl Energy {
    /// The total energy, which the steps conserve.
    pub fn total(&self) -> f32 {
        self.kinetic + self.potential
    }
}

/// The gravitational constant, the softening and the time step.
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

    /// The gravitational constant, G.
    #[must_use]
    pub fn constant(self, constant: f32) -> Self {
        Self { constant, ..self }
    }

    /// The distance within which the pull fades.
    #[must_use]
    pub fn softening(self, softening: f32) -> Self {
        Self { softening, ..self }
    }

    fn uniform_fields(&self) -> Result<UniformFields> {
        finite("the time step", &[self.time_step])?;
        finite("the gravitational constant", &[self.constant])?;
        not_negative("the softening", self.softening)?;
        Ok(UniformFields::default()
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
        gravity.uniform_fields()?;
        let count = elements("the input", &[bodies.len()])?;
        let cpu = |bodies: &mut Vec<Body>| {
            (0..steps).for_each(|_| cpu::step(gravity, bodies));
            Ok(())
        };
        let plan = async |planner: &Planner, state: &_| planner.nbody(gravity, state, steps).await;
        self.call_update(Family::NBody, &[count, count, steps], bodies, cpu, plan).await
    }

    /// The energy of the bodies.
    pub async fn nbody_energy(&self, gravity: &Gravity, bodies: &[Body]) -> Result<Done<Energy>> {
        gravity.uniform_fields()?;
        let count = elements("the input", &[bodies.len()])?;
        let gpu = async |call: &mut GpuCall| {
            let (bodies, energy) = (call.input(bodies).await?, call.output(1).await?);
            call.run(call.planner().nbody_energy(gravity, &bodies, &energy).await?).await?;
            Ok(call.read(&energy).await?[0])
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
        let mut builder = self.builder(&[], &[])?;
        gpu::step(&mut builder, bodies);
        builder.repeat(steps);
        builder.build_with(gravity, Gravity::uniform_fields).await
    }

    /// Plans [`Kernels::nbody_energy`], into a buffer of one element.
    pub async fn nbody_energy(
        &self,
        gravity: &Gravity,
        bodies: &Buffer<Body>,
        energy: &Buffer<Energy>,
    ) -> Result<Plan<Gravity>> {
        let mut builder = self.unary_builder(bodies, energy, 1)?;
        gpu::energy(&mut builder, bodies, &energy.cast()).await?;
        builder.build_with(gravity, Gravity::uniform_fields).await
    }
}
