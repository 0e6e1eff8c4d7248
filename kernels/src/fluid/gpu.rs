//! A thread to a cell, from one copy of the state to the other.

use super::lattice::{Edge, Lattice, SOLID, STEPS, weight};
use crate::plan::Pass;
use crate::{Buffer, Error, Gpu, Plan, Planner, Result};

const PERIODIC: f32 = 0.0;
const OPEN: f32 = 1.0;
const CLOSED: f32 = 2.0;

/// A lattice, with its links on the device.
pub(super) struct Uploaded<'a> {
    lattice: &'a Lattice,
    links: Buffer<u32>,
}

impl<'a> Uploaded<'a> {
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
        let steps = STEPS.map(|[x, y]| format!("vec2i({x}, {y})")).join(", ");
        let weights: [_; 9] = std::array::from_fn(|direction| format!("{:?}f", weight(direction)));
        Pass::each_costing(label, wgsl, width * height, 512)
            .include(include_str!("lattice.wgsl"))
            .include(&format!(
                "const STEPS = array({steps});\nconst WEIGHTS = array({});",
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
    let mut draft = planner.draft(&[], &[])?;
    let uploaded = Uploaded::new(planner.gpu(), lattice).await?;
    let (other, alarm) = (draft.scratch(state.len()).await?, draft.alarm(Error::Diverged).await?);
    let step = |from, to: &Buffer<f32>| {
        (uploaded.pass("fluid", include_str!("step.wgsl"), from))
            .float("even_rate", lattice.rates[0])
            .float("odd_rate", lattice.rates[1])
            .writes("next", "f32", to)
            .writes("alarm", "atomic<u32>", &alarm)
    };
    if steps > 1 {
        draft.add(step(state, &other));
        draft.add(step(&other, state));
        draft.repeat(steps / 2);
    }
    if !steps.is_multiple_of(2) {
        draft.add(step(state, &other));
        draft.copy(&other, 0, state);
    }
    draft.finish().await
}
