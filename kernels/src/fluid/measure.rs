//! Measuring a fluid's state: its fields, and the force on an obstacle.

use std::ops::Range;

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use super::Fluid;
use super::gpu::DeviceLattice;
use super::lattice::{Lattice, SOLID, VELOCITIES, moments, opposite};
use crate::call::{Done, Family, Kernels};
use crate::error::Result;
use crate::plan::{Plan, Planner};
use crate::reduce::Reduction;

/// A number for each cell. An obstacle is at rest, with a density of 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Field {
    /// The pressure is a third of it.
    Density,
    /// Rightwards.
    VelocityX,
    /// Upwards.
    VelocityY,
    /// The length of the velocity.
    Speed,
    /// Anticlockwise, by central differences, and by one-sided ones at an edge.
    Vorticity,
}

impl Lattice {
    /// The density minus 1, and the velocity. The stored momentum includes half a step of the body
    /// force, which is taken off here.
    #[inline(always)]
    fn macroscopic(&self, state: &[f32], cell: usize) -> (f32, [f32; 2]) {
        if self.links[cell] == SOLID {
            return (0.0, [0.0; 2]);
        }
        let (excess, momentum) = moments(self.populations(state, cell));
        (excess, [0, 1].map(|axis| momentum[axis] - 0.5 * self.force[axis]))
    }

    /// The derivative of the velocity along `direction`.
    #[inline(always)]
    fn derivative(&self, state: &[f32], cell: usize, direction: usize) -> [f32; 2] {
        let (position, mut difference, mut distance) = (self.position(cell), [0.0; 2], 0_u8);
        for (towards, sign) in [(opposite(direction), 1.0), (direction, -1.0)] {
            let end = self.upstream(position, towards);
            let [x, y] = self.macroscopic(state, end.map_or(cell, |end| self.cell(end))).1;
            difference = [difference[0] + sign * x, difference[1] + sign * y];
            distance += u8::from(end.is_some());
        }
        difference.map(|part| part / f32::from(distance.max(1)))
    }

    fn field(&self, field: Field, state: &[f32], cell: usize) -> f32 {
        let (excess, [x, y]) = self.macroscopic(state, cell);
        match field {
            Field::Density => 1.0 + excess,
            Field::VelocityX => x,
            Field::VelocityY => y,
            Field::Speed => (x * x + y * y).sqrt(),
            Field::Vorticity if self.links[cell] == SOLID => 0.0,
            Field::Vorticity => {
                self.derivative(state, cell, 1)[1] - self.derivative(state, cell, 2)[0]
            }
        }
    }

    fn field_everywhere(&self, field: Field, state: &[f32]) -> Vec<f32> {
        let cells = (0..self.cells()).into_par_iter().with_min_len(1 << 12);
        cells.map(|cell| self.field(field, state, cell)).collect()
    }

    /// The momentum-exchange method: a population that bounces off an obstacle transfers twice its
    /// momentum.
    fn force_within(&self, region: &[Range<usize>; 2], state: &[f32]) -> [f32; 2] {
        let mut force = [0.0; 2];
        for cell in (0..self.cells()).filter(|&cell| !matches!(self.links[cell], 0 | SOLID)) {
            for direction in (1..9).filter(|&direction| self.is_blocked(cell, direction)) {
                let solid = self.upstream(self.position(cell), direction);
                if solid.is_some_and(|[x, y]| region[0].contains(&x) && region[1].contains(&y)) {
                    let leaving = f64::from(state[opposite(direction) * self.cells() + cell]);
                    (0..2).for_each(|axis| {
                        force[axis] -= 2.0 * leaving * f64::from(VELOCITIES[direction][axis])
                    });
                }
            }
        }
        force.map(|part| part as f32)
    }
}

impl Kernels {
    /// One field of a fluid's state.
    pub async fn fluid_field(
        &self,
        fluid: &Fluid,
        field: Field,
        state: &[f32],
    ) -> Result<Done<Vec<f32>>> {
        let lattice = fluid.lattice(state.len())?;
        let cpu = || lattice.field_everywhere(field, state);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.lattice_field(&lattice, field, input, output).await
        };
        self.call_unary(Family::Reduce, state, lattice.cells(), cpu, plan).await
    }

    /// The force on the obstacles within a range of x and a range of y. Pressure is relative to
    /// that at a density of 1.
    pub async fn fluid_force(
        &self,
        fluid: &Fluid,
        region: [Range<usize>; 2],
        state: &[f32],
    ) -> Result<Done<[f32; 2]>> {
        let lattice = fluid.lattice(state.len())?;
        let cpu = || vec![lattice.force_within(&region, state)];
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.lattice_force(&lattice, &region, input, output).await
        };
        Ok(self.call_unary(Family::Reduce, state, 1, cpu, plan).await?.map(|force| force[0]))
    }
}

impl Planner {
    /// Plans [`Kernels::fluid_field`].
    pub async fn fluid_field(
        &self,
        fluid: &Fluid,
        field: Field,
        state: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        self.lattice_field(&fluid.lattice(state.len())?, field, state, output).await
    }

    /// Plans [`Kernels::fluid_force`], into a buffer of one element.
    pub async fn fluid_force(
        &self,
        fluid: &Fluid,
        region: [Range<usize>; 2],
        state: &Buffer<f32>,
        force: &Buffer<[f32; 2]>,
    ) -> Result<Plan> {
        self.lattice_force(&fluid.lattice(state.len())?, &region, state, force).await
    }

    async fn lattice_field(
        &self,
        lattice: &Lattice,
        field: Field,
        state: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        let mut builder = self.unary_builder(state, output, lattice.cells())?;
        let formula = match field {
            Field::Density => "1.0 + macroscopic(cell).x",
            Field::VelocityX => "macroscopic(cell).y",
            Field::VelocityY => "macroscopic(cell).z",
            Field::Speed => "length(macroscopic(cell).yz)",
            Field::Vorticity => "vorticity(cell)",
        };
        let each = format!("fn each(cell: u32) {{ output[cell] = {formula}; }}");
        let pass = DeviceLattice::new(self.gpu(), lattice).await?.pass("fluid field", &each, state);
        builder.add(pass.include(include_str!("field.wgsl")).writes("output", "f32", output));
        builder.build().await
    }

    async fn lattice_force(
        &self,
        lattice: &Lattice,
        region: &[Range<usize>; 2],
        state: &Buffer<f32>,
        force: &Buffer<[f32; 2]>,
    ) -> Result<Plan> {
        let mut builder = self.unary_builder(state, force, 1)?;
        let parts = [
            builder.scratch::<f32>(lattice.cells()).await?,
            builder.scratch(lattice.cells()).await?,
        ];
        let [width, height] = lattice.size;
        builder.add(
            (DeviceLattice::new(self.gpu(), lattice).await?)
                .pass("fluid force", include_str!("force.wgsl"), state)
                .count("first_x", region[0].start.min(width))
                .count("end_x", region[0].end.min(width))
                .count("first_y", region[1].start.min(height))
                .count("end_y", region[1].end.min(height))
                .writes("forces_x", "f32", &parts[0])
                .writes("forces_y", "f32", &parts[1]),
        );
        for (axis, part) in parts.iter().enumerate() {
            builder.reduce(Reduction::Sum, part, &force.cast(), axis).await?;
        }
        builder.build().await
    }
}
