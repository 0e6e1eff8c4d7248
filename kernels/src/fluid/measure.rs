//! What can be read from a state: fields, and the force on an obstacle.

use std::ops::Range;

use rayon::prelude::*;

use super::Fluid;
use super::gpu::Uploaded;
use super::lattice::{Lattice, SOLID, STEPS, moments, opposite};
use crate::error::check_len;
use crate::reduce::Reduction;
use crate::{Buffer, Done, Family, Kernels, Plan, Planner, Result};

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
    /// The density less 1, and the velocity. The stored momentum is half a step's force ahead.
    fn flow(&self, state: &[f32], cell: usize) -> (f32, [f32; 2]) {
        if self.links[cell] == SOLID {
            return (0.0, [0.0; 2]);
        }
        let (excess, momentum) = moments(self.populations(state, cell));
        (excess, [0, 1].map(|axis| momentum[axis] - 0.5 * self.force[axis]))
    }

    /// How the velocity changes along `direction`.
    fn slope(&self, state: &[f32], cell: usize, direction: usize) -> [f32; 2] {
        let ends = [direction, opposite(direction)].map(|way| self.upstream(self.place(cell), way));
        let distance = ends.iter().flatten().count().max(1) as f32;
        let [behind, ahead] =
            ends.map(|end| self.flow(state, end.map_or(cell, |end| self.cell(end))).1);
        [0, 1].map(|axis| (ahead[axis] - behind[axis]) / distance)
    }

    fn field(&self, field: Field, state: &[f32], cell: usize) -> f32 {
        let (excess, [x, y]) = self.flow(state, cell);
        match field {
            Field::Density => 1.0 + excess,
            Field::VelocityX => x,
            Field::VelocityY => y,
            Field::Speed => (x * x + y * y).sqrt(),
            Field::Vorticity if self.links[cell] == SOLID => 0.0,
            Field::Vorticity => self.slope(state, cell, 1)[1] - self.slope(state, cell, 2)[0],
        }
    }

    /// Each population that bounces off an obstacle leaves twice its momentum there.
    fn force_within(&self, region: &[Range<usize>; 2], state: &[f32]) -> [f32; 2] {
        let mut force = [0.0; 2];
        for cell in (0..self.cells()).filter(|&cell| !matches!(self.links[cell], 0 | SOLID)) {
            for direction in (1..9).filter(|&direction| self.is_blocked(cell, direction)) {
                let solid = self.upstream(self.place(cell), direction);
                if solid.is_some_and(|[x, y]| region[0].contains(&x) && region[1].contains(&y)) {
                    let leaving = f64::from(state[opposite(direction) * self.cells() + cell]);
                    (0..2).for_each(|axis| {
                        force[axis] -= 2.0 * leaving * f64::from(STEPS[direction][axis])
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
        let cells = (0..lattice.cells()).into_par_iter().with_min_len(1 << 12);
        let cpu = || cells.map(|cell| lattice.field(field, state, cell)).collect();
        let shape = (state, lattice.cells());
        self.map(Family::Reduce, shape, cpu, async |p, i, o| {
            p.lattice_field(&lattice, field, i, o).await
        })
        .await
    }

    /// The force on the obstacles within a range of x and a range of y. Pressure counts from that
    /// of a density of 1.
    pub async fn fluid_force(
        &self,
        fluid: &Fluid,
        region: [Range<usize>; 2],
        state: &[f32],
    ) -> Result<Done<[f32; 2]>> {
        let lattice = fluid.lattice(state.len())?;
        let cpu = || vec![lattice.force_within(&region, state)];
        let plan = async |p: &Planner, i: &_, o: &_| p.lattice_force(&lattice, &region, i, o).await;
        Ok(self.map(Family::Reduce, (state, 1), cpu, plan).await?.map(|force| force[0]))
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
        check_len("the output", output.len(), lattice.cells())?;
        let mut draft = self.draft_map(state, output)?;
        let formula = match field {
            Field::Density => "1.0 + flow(cell).x",
            Field::VelocityX => "flow(cell).y",
            Field::VelocityY => "flow(cell).z",
            Field::Speed => "length(flow(cell).yz)",
            Field::Vorticity => "vorticity(cell)",
        };
        let each = format!("fn each(cell: u32) {{ output[cell] = {formula}; }}");
        let pass = Uploaded::new(self.gpu(), lattice).await?.pass("fluid field", &each, state);
        draft.add(pass.include(include_str!("field.wgsl")).writes("output", "f32", output));
        draft.finish().await
    }

    async fn lattice_force(
        &self,
        lattice: &Lattice,
        region: &[Range<usize>; 2],
        state: &Buffer<f32>,
        force: &Buffer<[f32; 2]>,
    ) -> Result<Plan> {
        check_len("the output", force.len(), 1)?;
        let mut draft = self.draft_map(state, force)?;
        let parts =
            [draft.scratch::<f32>(lattice.cells()).await?, draft.scratch(lattice.cells()).await?];
        let [width, height] = lattice.size;
        draft.add(
            (Uploaded::new(self.gpu(), lattice).await?)
                .pass("fluid force", include_str!("force.wgsl"), state)
                .count("first_x", region[0].start.min(width))
                .count("end_x", region[0].end.min(width))
                .count("first_y", region[1].start.min(height))
                .count("end_y", region[1].end.min(height))
                .writes("rightwards", "f32", &parts[0])
                .writes("upwards", "f32", &parts[1]),
        );
        for (axis, part) in parts.iter().enumerate() {
            draft.reduce(Reduction::Sum, part, &force.cast(), axis).await?;
        }
        draft.finish().await
    }
}
