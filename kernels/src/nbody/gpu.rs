//! Each thread sums for two bodies. The source bodies pass through workgroup memory a tile at a
//! time.

use gigaplate_runtime::Buffer;

use super::Body;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, THREADS};
use crate::reduce::Reduction;

/// How many source bodies one pass visits, which bounds a thread's loop.
const SOURCES_PER_PASS: usize = 1 << 14;
/// A thread's bodies share each read of a source body.
const BODIES_PER_THREAD: usize = 2;

const BODY: &str = "struct Body { position: array<f32, 3>, mass: f32, velocity: array<f32, 3> }
fn to_vector(parts: array<f32, 3>) -> vec3f { return vec3(parts[0], parts[1], parts[2]); }
fn to_array(v: vec3f) -> array<f32, 3> { return array(v.x, v.y, v.z); }";

fn over_pairs(label: &'static str, wgsl: &str, count: usize) -> impl Iterator<Item = Pass> {
    (0..count).step_by(SOURCES_PER_PASS).map(move |first| {
        let end = count.min(first + SOURCES_PER_PASS);
        Pass::groups(label, wgsl, count.div_ceil(THREADS * BODIES_PER_THREAD))
            .constant("BODIES_PER_THREAD", BODIES_PER_THREAD)
            .include(BODY)
            .include(include_str!("pairs.wgsl"))
            .cost(BODIES_PER_THREAD * THREADS * (end - first) * 12)
            .count("count", count)
            .count("first", first)
            .count("end", end)
    })
}

pub(super) fn step(builder: &mut PlanBuilder<'_>, bodies: &Buffer<Body>) {
    let drift = || Pass::each("drift", include_str!("drift.wgsl"), bodies.len()).include(BODY);
    let kicks = over_pairs("kick", include_str!("kick.wgsl"), bodies.len());
    for pass in [drift()].into_iter().chain(kicks).chain([drift()]) {
        builder.add(pass.writes("bodies", "Body", bodies));
    }
}

pub(super) async fn energy(
    builder: &mut PlanBuilder<'_>,
    bodies: &Buffer<Body>,
    energy: &Buffer<f32>,
) -> Result<()> {
    let kinetic = builder.scratch(bodies.len()).await?;
    let potential = builder.scratch(bodies.len()).await?;
    for pass in over_pairs("energy", include_str!("energy.wgsl"), bodies.len()) {
        let pass = pass.reads("bodies", "Body", bodies).writes("kinetic", "f32", &kinetic);
        builder.add(pass.writes("potential", "f32", &potential));
    }
    builder.reduce(Reduction::Sum, &kinetic, energy, 0).await?;
    builder.reduce(Reduction::Sum, &potential, energy, 1).await
}
