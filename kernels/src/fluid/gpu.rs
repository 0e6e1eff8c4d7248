//! One thread per cell. Steps alternate between two copies of the state.

use gigaplate_runtime::{Buffer, Gpu};

use super::lattice::{Edge, Lattice, SOLID, VELOCITIES, weight};
use crate::error::{Error, Result};
use crate::plan::{Pass, Plan, Planner};

const PERIODIC: f32 = 0.0;
const OPEN: f32 = 1.0;
const CLOSED: f32 = 2.0;

/// A lattice, with its links on the device.
pub(super) struct DeviceLattice<'a> {
    lattice: &'a Lattice,
    links: Buffer<u32>,
}

impl<'a> DeviceLattice<'a> {
    pub async fn new(gpu: &Gpu, lattice: &'a Lattice) -> Result<Self> {
        let links = gpu.buffer_from("obstacles", lattice.links.as_chunks::<4>().0).await?.cast();
        Ok(Self { lattice, links })
    }

    /// A pass over the cells of `state`, with all of `lattice.wgsl`.
    pub fn pass(&self, label: &'static str, wgsl: &str, state: &Buffer<f32>) -> Pass {
        let Lattice { size: [width, height], edges, force, .. } = *self.lattice;
        let edge = |edge| match edge {
            Edge::Periodic => [0.0, 0.0, 0.0, PERIODIC],
            Edge::Open => [0.0, 0.0, 0.0, OPEN],
            Edge::Closed { velocity: [x, y], is_parabolic } => [x, y, is_parabolic.into(), CLOSED],
        };
        let velocities = VELOCITIES.map(|[x, y]| format!("vec2i({x}, {y})")).join(", ");
        let weights: [_; 9] = std::array::from_fn(|direction| format!("{:?}f", weight(direction)));
        Pass::each_with_cost(label, wgsl, width * height, 512)
            .include(include_str!("lattice.wgsl"))
            .include(&format!(
                "const VELOCITIES = array({velocities});\nconst WEIGHTS = array({});",
                weights.join(", ")
            ))
            .include(&format!("const PERIODIC = {PERIODIC:?};\nconst CLOSED = {CLOSED:?};"))
            .constant("SOLID", SOLID.into())
            .vectors(
                "edges",
                "array<vec4f, 4>",
                edges.map(|pair| pair.map(edge)).as_flattened().as_flattened(),
            )
            .count("width", width)
            .count("height", height)
            .float("force_x", force[0])
            .float("force_y", force[1])
            .reads("links", "u32", &self.links)
            .reads("state", "f32", state)
    }
}

pub(super) async fn advance(
    planner: &Planner,
    lattice: &Lattice,
    state: &Buffer<f32>,
    steps: usize,
) -> Result<Plan> {
    let mut builder = planner.builder(&[], &[])?;
    let device_lattice = DeviceLattice::new(planner.gpu(), lattice).await?;
    let (other, error_flag) =
        (builder.scratch(state.len()).await?, builder.error_flag(Error::Diverged).await?);
    let step = |from, to: &Buffer<f32>| {
        (device_lattice.pass("fluid", include_str!("step.wgsl"), from))
            .float("even_rate", lattice.rates[0])
            .float("odd_rate", lattice.rates[1])
            .writes("next", "f32", to)
            .writes("error_flag", "atomic<u32>", &error_flag)
    };
    if steps > 1 {
        builder.add(step(state, &other));
        builder.add(step(&other, state));
        builder.repeat(steps / 2);
    }
    if !steps.is_multiple_of(2) {
        builder.add(step(state, &other));
        builder.copy(&other, 0, state);
    }
    builder.build().await
}
