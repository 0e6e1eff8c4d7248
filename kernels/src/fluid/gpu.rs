//! One thread per cell, or per two in half precision. Steps alternate between two copies of the state.

use gigaplate_runtime::{Buffer, Gpu};

use super::collision::{Collision, MAX_EXCESS, MAX_SPEED, MAX_STRESS, SMAGORINSKY, SMOOTH_SPEED};
use super::half::{DROPPED_BITS, MAX_POPULATION, SCALE};
use super::lattice::{Edge, Lattice, SOLID, VELOCITIES, weight};
use crate::error::{Error, Result};
use crate::plan::{Pass, Plan, PlanBuilder, Planner};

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
        let population = "fn population(direction: u32, cell: u32) -> f32 {
            return state[direction * params.items + cell];
        }";
        let pass = self.over_items(label, wgsl, self.lattice.cells());
        pass.include(population).reads("state", "f32", state)
    }

    /// The caller defines `population`.
    fn over_items(&self, label: &'static str, wgsl: &str, items: usize) -> Pass {
        let Lattice { size: [width, height], edges, force, .. } = *self.lattice;
        let edge = |edge| match edge {
            Edge::Periodic => [0.0, 0.0, 0.0, PERIODIC],
            Edge::Open => [0.0, 0.0, 0.0, OPEN],
            Edge::Closed { velocity: [x, y], is_parabolic } => [x, y, is_parabolic.into(), CLOSED],
        };
        let velocities = VELOCITIES.map(|[x, y]| format!("vec2i({x}, {y})")).join(", ");
        let weights: [_; 9] = std::array::from_fn(|direction| format!("{:?}f", weight(direction)));
        Pass::each_with_cost(label, wgsl, items, 512)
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
    }

    /// Gives `pass` the streaming and the collision.
    fn with_step(&self, pass: Pass) -> Pass {
        let pass = pass.include(include_str!("stream.wgsl"));
        match self.lattice.collision {
            Collision::TwoRates([even, odd]) => (pass.include(include_str!("two_rates.wgsl")))
                .float("even_rate", even)
                .float("odd_rate", odd),
            Collision::Stabilised(time) => (pass.include(include_str!("stabilised.wgsl")))
                .float("time", time)
                .float("smagorinsky", SMAGORINSKY)
                .float("smooth_speed", SMOOTH_SPEED)
                .float("max_speed", MAX_SPEED)
                .float("max_excess", MAX_EXCESS)
                .float("max_stress", MAX_STRESS),
        }
    }
}

pub(super) async fn advance(
    planner: &Planner,
    lattice: &Lattice,
    state: &Buffer<f32>,
    steps: usize,
) -> Result<Plan> {
    let mut builder = planner.builder(&[], &[])?;
    let device = DeviceLattice::new(planner.gpu(), lattice).await?;
    let error_flag = builder.error_flag(Error::Diverged).await?;
    let flagged = |pass: Pass| pass.writes("error_flag", "atomic<u32>", &error_flag);
    if !lattice.is_half {
        let other = builder.scratch(state.len()).await?;
        let last = alternate(&mut builder, [state, &other], steps, |from, to| {
            let pass = device.pass("fluid", include_str!("step.wgsl"), from);
            flagged(device.with_step(pass).writes("next", "f32", to))
        });
        if !steps.is_multiple_of(2) {
            builder.copy(last, 0, state);
        }
    } else if steps > 0 {
        let [width, height] = lattice.size;
        let (pitch, words) = (width.div_ceil(2), width.div_ceil(2) * height);
        let halves = |pass: Pass| {
            (pass.include(include_str!("half.wgsl")).count("pitch", pitch))
                .constant("DROPPED_BITS", DROPPED_BITS)
                .float("scale", SCALE)
                .float("unscale", SCALE.recip())
                .float("max_population", MAX_POPULATION)
        };
        let convert =
            |label, wgsl| halves(Pass::prefetching(label, wgsl, 9 * words).count("width", width));
        let copies =
            [&builder.scratch::<u32>(9 * words).await?, &builder.scratch(9 * words).await?];
        let pack = convert("pack a fluid", include_str!("pack.wgsl"));
        builder.add(flagged(pack.reads("state", "f32", state).writes("packed", "u32", copies[0])));
        let last = alternate(&mut builder, copies, steps, |from, to| {
            let pass = halves(device.over_items("fluid", include_str!("half_step.wgsl"), words));
            flagged(device.with_step(pass).reads("state", "u32", from).writes("next", "u32", to))
        });
        let unpack = convert("unpack a fluid", include_str!("unpack.wgsl"));
        builder.add(unpack.reads("packed", "u32", last).writes("state", "f32", state));
    }
    builder.build().await
}

/// Adds steps from each copy of the state to the other, and returns the copy that is written last.
fn alternate<'a, T>(
    builder: &mut PlanBuilder<'_>,
    copies @ [first, second]: [&'a Buffer<T>; 2],
    steps: usize,
    step: impl Fn(&Buffer<T>, &Buffer<T>) -> Pass,
) -> &'a Buffer<T> {
    builder.repeat(1);
    if steps > 1 {
        builder.add(step(first, second));
        builder.add(step(second, first));
        builder.repeat(steps / 2);
    }
    if !steps.is_multiple_of(2) {
        builder.add(step(first, second));
    }
    copies[steps % 2]
}
