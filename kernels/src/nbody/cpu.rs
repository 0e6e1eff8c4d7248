//! Sums over all pairs, with a few bodies at a time in SIMD lanes.

use rayon::prelude::*;

use super::{Body, Energy, Gravity};
use crate::reduce::sum;

const LANES: usize = 8;
/// Partial sums cover this many bodies, which keeps their rounding error small.
const TILE: usize = 256;
/// Fewer pairs than this are not worth another thread.
const PAIRS_PER_TASK: usize = 1 << 16;

/// For each body, the sum over all bodies of `term(offset, mass, 1 / distance, is_itself)`.
fn pair_sums<const N: usize>(
    gravity: &Gravity,
    bodies: &[Body],
    term: impl Fn([f32; 3], f32, f32, bool) -> [f32; N] + Sync,
) -> Vec<[f32; N]> {
    let softening_squared = gravity.softening * gravity.softening;
    let mut sums = vec![[0.0; N]; bodies.len()];
    let blocks = sums.par_chunks_mut(LANES).zip(bodies.par_chunks(LANES)).enumerate();
    let min_blocks = PAIRS_PER_TASK.div_ceil(LANES * bodies.len().max(1));
    blocks.with_min_len(min_blocks).for_each(|(nth, (sums, block))| {
        let coordinate = |axis, lane: usize| block[lane.min(block.len() - 1)].position[axis];
        let [x, y, z]: [[f32; LANES]; 3] =
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| coordinate(axis, lane)));
        for (first, tile) in (0..).step_by(TILE).zip(bodies.chunks(TILE)) {
            let mut partial = [[0.0; LANES]; N];
            for (index, Body { position: [ox, oy, oz], mass, .. }) in (first..).zip(tile) {
                for lane in 0..LANES {
                    let d = [ox - x[lane], oy - y[lane], oz - z[lane]];
                    let squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening_squared;
                    let inverse_distance = if squared == 0.0 { 0.0 } else { 1.0 / squared.sqrt() };
                    let term = term(d, *mass, inverse_distance, index == nth * LANES + lane);
                    (0..N).for_each(|part| partial[part][lane] += term[part]);
                }
            }
            for (lane, sum) in sums.iter_mut().enumerate() {
                (0..N).for_each(|part| sum[part] += partial[part][lane]);
            }
        }
    });
    sums
}

fn drift(gravity: &Gravity, bodies: &mut [Body]) {
    for Body { position, velocity, .. } in bodies {
        (0..3).for_each(|axis| position[axis] += velocity[axis] * (0.5 * gravity.time_step));
    }
}

pub(super) fn step(gravity: &Gravity, bodies: &mut [Body]) {
    drift(gravity, bodies);
    let acceleration = |d: [f32; 3], mass, inverse_r: f32, _| {
        d.map(|d| d * (mass * inverse_r * inverse_r * inverse_r))
    };
    for (nth, acceleration) in pair_sums(gravity, bodies, acceleration).into_iter().enumerate() {
        let velocity = &mut bodies[nth].velocity;
        (0..3).for_each(|axis| {
            velocity[axis] += acceleration[axis] * gravity.constant * gravity.time_step
        });
    }
    drift(gravity, bodies);
}

pub(super) fn energy(gravity: &Gravity, bodies: &[Body]) -> Energy {
    let mass_over_r =
        |_, mass: f32, inverse_r: f32, is_itself| [if is_itself { 0.0 } else { mass * inverse_r }];
    let potential = |(body, [mass_over_r]): (&Body, [f32; 1])| {
        -0.5 * gravity.constant * mass_over_r * body.mass
    };
    let kinetic = |body: &Body| 0.5 * body.mass * body.velocity.iter().map(|v| v * v).sum::<f32>();
    let sums = pair_sums(gravity, bodies, mass_over_r);
    Energy {
        kinetic: sum(&bodies.iter().map(kinetic).collect::<Vec<_>>()),
        potential: sum(&bodies.iter().zip(sums).map(potential).collect::<Vec<_>>()),
    }
}
