//! Independent particles under gravity, which bounce off the walls of a box, in 1 to 4 dimensions.
//!
//! A step changes the velocity and then the position. A particle that ends beyond a wall is
//! mirrored in it, with its overshoot and its speed across the wall scaled by the restitution.
//!
//! ```
//! use gigaplate_kernels::{Kernels, particles::Motion};
//!
//! # pollster::block_on(async {
//! let motion = Motion::new([0.0, 0.0], [10.0, 10.0], 1.0);
//! let moved = Kernels::auto().await?.particles(&motion, &[[[9.0, 5.0], [3.0, 1.0]]], 1).await?;
//! assert_eq!(moved.value, [[[8.0, 6.0], [-3.0, 1.0]]]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use crate::call::{Done, Family, Kernels};
use crate::error::{Result, elements, finite, positive, require};
use crate::plan::{ITEMS_PER_THREAD, Pass, Plan, Planner, THREADS, UniformFields};

/// A dispatch keeps a particle in registers for up to this many steps.
const STEPS_PER_PASS: usize = 1024;

/// A position, and then a velocity.
pub type Particle<const D: usize> = [[f32; D]; 2];

/// The box, the time step and the forces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Motion<const D: usize> {
    low: [f32; D],
    high: [f32; D],
    time_step: f32,
    gravity: [f32; D],
    restitution: f32,
}

impl<const D: usize> Motion<D> {
    /// A box between two corners, with no gravity and no loss at the walls.
    pub fn new(low: [f32; D], high: [f32; D], time_step: f32) -> Self {
        const { assert!(D >= 1 && D <= 4, "particles have 1 to 4 dimensions") };
        Self { low, high, time_step, gravity: [0.0; D], restitution: 1.0 }
    }

    /// An acceleration.
    #[must_use]
    pub fn gravity(self, gravity: [f32; D]) -> Self {
        Self { gravity, ..self }
    }

    /// The share of its speed that a particle keeps in a bounce, from 0 to 1.
    #[must_use]
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    fn uniform_fields(&self) -> Result<UniformFields> {
        let Self { low, high, time_step, gravity, restitution } = *self;
        finite("a corner of the box", [low, high].as_flattened())?;
        let ordered = (0..D).all(|axis| low[axis] <= high[axis]);
        require(ordered, "the box", [low, high], "a low corner and then a high one")?;
        positive("the time step", time_step)?;
        finite("gravity", &gravity)?;
        require((0.0..=1.0).contains(&restitution), "restitution", restitution, "from 0 to 1")?;
        let Motion { low, high, gravity, .. } = self.padded();
        Ok(UniformFields::default()
            .vectors("low", "vec4f", &low)
            .vectors("high", "vec4f", &high)
            .vectors("gravity", "vec4f", &gravity)
            .float("time_step", time_step)
            .float("restitution", restitution))
    }

    /// With zeros for the axes that it lacks.
    fn padded(&self) -> Motion<4> {
        let Self { low, high, time_step, gravity, restitution } = *self;
        let pad = |vector: [f32; D]| std::array::from_fn(|axis| *vector.get(axis).unwrap_or(&0.0));
        Motion { low: pad(low), high: pad(high), time_step, gravity: pad(gravity), restitution }
    }
}

impl Motion<4> {
    /// Moves particles that have only the first `axes` axes.
    fn advance(&self, axes: usize, particles: &mut [f32], steps: usize) {
        let advance_block = [
            Self::advance_block::<1>,
            Self::advance_block::<2>,
            Self::advance_block::<3>,
            Self::advance_block::<4>,
        ][axes - 1];
        particles
            .par_chunks_mut(1024 * 2 * axes)
            .for_each(|block| advance_block(self, block, steps));
    }

    fn advance_block<const D: usize>(&self, block: &mut [f32], steps: usize) {
        let particles = block.as_chunks_mut::<D>().0.as_chunks_mut().0;
        for _ in 0..steps {
            for particle in &mut *particles {
                self.step(particle);
            }
        }
    }

    #[inline(always)]
    fn step<const D: usize>(&self, [position, velocity]: &mut Particle<D>) {
        for axis in 0..D {
            let (x, v) = (&mut position[axis], &mut velocity[axis]);
            let (low, high) = (self.low[axis], self.high[axis]);
            // `clamp` would check the box again for each particle.
            let inside = |x: f32| {
                if x < low {
                    low
                } else if x > high {
                    high
                } else {
                    x
                }
            };
            *v += self.gravity[axis] * self.time_step;
            *x += *v * self.time_step;
            let wall = inside(*x);
            if x.is_finite() && wall != *x {
                *x = inside(wall + (wall - *x) * self.restitution);
                *v *= -self.restitution;
            }
        }
    }
}

impl Kernels {
    /// The particles after `steps` steps.
    pub async fn particles<const D: usize>(
        &self,
        motion: &Motion<D>,
        particles: &[Particle<D>],
        steps: usize,
    ) -> Result<Done<Vec<Particle<D>>>> {
        motion.uniform_fields()?;
        elements("the input", &[particles.len(), 2 * D])?;
        let cpu = |particles: &mut Vec<Particle<D>>| {
            motion.padded().advance(D, particles.as_flattened_mut().as_flattened_mut(), steps);
            Ok(())
        };
        let plan =
            async |planner: &Planner, state: &_| planner.particles(motion, state, steps).await;
        self.call_update(Family::Particles, &[particles.len(), steps], particles, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::particles`], in place.
    pub async fn particles<const D: usize>(
        &self,
        motion: &Motion<D>,
        particles: &Buffer<Particle<D>>,
        steps: usize,
    ) -> Result<Plan<Motion<D>>> {
        let mut builder = self.builder(&[], &[])?;
        for (steps, times) in
            [(STEPS_PER_PASS, steps / STEPS_PER_PASS), (steps % STEPS_PER_PASS, 1)]
        {
            if steps > 0 && times > 0 {
                let wgsl = include_str!("particles.wgsl");
                builder.add(
                    Pass::prefetching("particles", wgsl, particles.len() * D)
                        .cost(THREADS * ITEMS_PER_THREAD * 16 * steps)
                        .constant("AXES", D)
                        .count("steps", steps)
                        .writes("particles", "f32", particles),
                );
                builder.repeat(times);
            }
        }
        builder.build_with(motion, Motion::uniform_fields).await
    }
}
