//! A thread to two bodies, with the others passing through workgroup memory a tile at a time.

use super::Body;
use crate::plan::{Draft, Pass, THREADS};
use crate::reduce::Reduction;
use crate::{Buffer, Result};

/// How many of the others one pass visits, which bounds a thread's loop.
const SOURCES_A_PASS: usize = 1 << 14;
/// They share what the thread reads.
const BODIES_A_THREAD: usize = 2;

const BODY: &str = "struct Body { position: array<f32, 3>, mass: f32, velocity: array<f32, 3> }
fn vector(parts: array<f32, 3>) -> vec3f { return vec3(parts[0], parts[1], parts[2]); }
fn parts(v: vec3f) -> array<f32, 3> { return array(v.x, v.y, v.z); }";

fn over_pairs(label: &'static str, wgsl: &str, count: usize) -> impl Iterator<Item = Pass> {
    (0..count).step_by(SOURCES_A_PASS).map(move |first| {
        let end = count.min(first + SOURCES_A_PASS);
        Pass::groups(label, wgsl, count.div_ceil(THREADS * BODIES_A_THREAD))
            .constant("BODIES_A_THREAD", BODIES_A_THREAD)
            .include(BODY)
            .include(include_str!("pairs.wgsl"))
            .cost(BODIES_A_THREAD * THREADS * (end - first) * 12)
            .count("count", count)
            .count("first", first)
            .count("end", end)
    })
}

pub(super) fn step(draft: &mut Draft<'_>, bodies: &Buffer<Body>) {
    let drift = || Pass::each("drift", include_str!("drift.wgsl"), bodies.len()).include(BODY);
    let kicks = over_pairs("kick", include_str!("kick.wgsl"), bodies.len());
    for pass in [drift()].into_iter().chain(kicks).chain([drift()]) {
        draft.add(pass.writes("bodies", "Body", bodies));
    }
}

pub(super) async fn energy(
    draft: &mut Draft<'_>,
    bodies: &Buffer<Body>,
    energy: &Buffer<f32>,
) -> Result<()> {
    let kinetic = draft.scratch(bodies.len()).await?;
    let potential = draft.scratch(bodies.len()).await?;
    for pass in over_pairs("energy", include_str!("energy.wgsl"), bodies.len()) {
        let pass = pass.reads("bodies", "Body", bodies).writes("kinetic", "f32", &kinetic);
        draft.add(pass.writes("potential", "f32", &potential));
    }
    draft.reduce(Reduction::Sum, &kinetic, energy, 0).await?;
    draft.reduce(Reduction::Sum, &potential, energy, 1).await
}
