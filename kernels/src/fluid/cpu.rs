//! Steps a segment of a row at a time: stream by copying, correct the cells at boundaries, and
//! collide in a loop that vectorises.

use rayon::prelude::*;

use super::collision::{Collision, stabilised, two_rates};
use super::half;
use super::lattice::{Lattice, SOLID, VELOCITIES};
use crate::error::{Error, Result};
use crate::grid::column_bands;

const SEGMENT: usize = 128;
/// Fewer cells than this are not worth another thread.
const CELLS_PER_TASK: usize = 1 << 13;

pub(super) fn advance(lattice: &Lattice, state: &mut Vec<f32>, steps: usize) -> Result<()> {
    if state.is_empty() || steps == 0 {
        return Ok(());
    }
    if lattice.is_half && !state.par_chunks_mut(CELLS_PER_TASK).all(half::round) {
        return Err(Error::Diverged);
    }
    let (width, cells) = (lattice.size[0], lattice.cells());
    let rows = CELLS_PER_TASK.div_ceil(width);
    let mut next = vec![0.0; state.len()];
    for _ in 0..steps {
        // A band is the same rows of all nine grids.
        let bands = column_bands(&mut next, cells, rows * width);
        let step =
            |(nth, mut band): (usize, Vec<_>)| step_band(lattice, state, nth * rows, &mut band);
        if !bands.into_par_iter().enumerate().all(step) {
            return Err(Error::Diverged);
        }
        std::mem::swap(state, &mut next);
    }
    Ok(())
}

/// Steps a band of rows, and returns whether every cell is still stable.
fn step_band(lattice: &Lattice, state: &[f32], first_row: usize, band: &mut [&mut [f32]]) -> bool {
    let width = lattice.size[0];
    let (mut segment, mut is_stable) = ([[0.0; SEGMENT]; 9], true);
    for y in first_row..first_row + band[0].len() / width {
        for first in (0..width).step_by(SEGMENT) {
            let len = SEGMENT.min(width - first);
            stream(lattice, state, [first, y], len, &mut segment);
            let force = lattice.force;
            // Chosen here, so that the loop over cells has no branch.
            is_stable &= match lattice.collision {
                Collision::TwoRates(rates) => collide(
                    &mut segment,
                    len,
                    #[inline(always)]
                    |f| two_rates(rates, force, f),
                ),
                Collision::Stabilised(time) => collide(
                    &mut segment,
                    len,
                    #[inline(always)]
                    |f| stabilised(time, force, f),
                ),
            };
            let links = &lattice.links[lattice.cell([first, y])..][..len];
            for (x, _) in links.iter().enumerate().filter(|(_, links)| **links == SOLID) {
                segment.iter_mut().for_each(|populations| populations[x] = 0.0);
            }
            for (grid, populations) in band.iter_mut().zip(&mut segment) {
                is_stable &= !lattice.is_half || half::round(&mut populations[..len]);
                grid[(y - first_row) * width + first..][..len].copy_from_slice(&populations[..len]);
            }
        }
    }
    is_stable
}

/// Applies `collision` to the first `len` cells, and returns whether all are still stable.
#[inline(always)]
fn collide(
    segment: &mut [[f32; SEGMENT]; 9],
    len: usize,
    collision: impl Fn(&mut [f32; 9]) -> bool,
) -> bool {
    let mut is_stable = true;
    #[expect(clippy::needless_range_loop, reason = "`x` is the inner index")]
    for x in 0..len.min(SEGMENT) {
        let mut f = std::array::from_fn(|direction| segment[direction][x]);
        is_stable &= collision(&mut f);
        (0..9).for_each(|direction| segment[direction][x] = f[direction]);
    }
    is_stable
}

fn stream(
    lattice: &Lattice,
    state: &[f32],
    [first, y]: [usize; 2],
    len: usize,
    segment: &mut [[f32; SEGMENT]; 9],
) {
    let [width, height] = lattice.size;
    let is_inner_row = y > 0 && y + 1 < height;
    let inner = first.max(1)..(first + len).min(width - 1);
    if is_inner_row && !inner.is_empty() {
        for (direction, [dx, dy]) in VELOCITIES.into_iter().enumerate() {
            let source = [
                inner.start.wrapping_add_signed(-dx as isize),
                y.wrapping_add_signed(-dy as isize),
            ];
            let source =
                &state[direction * lattice.cells() + lattice.cell(source)..][..inner.len()];
            segment[direction][inner.start - first..inner.end - first].copy_from_slice(source);
        }
    }
    for (x, &links) in (first..).zip(&lattice.links[lattice.cell([first, y])..][..len]) {
        if links != 0 || !is_inner_row || !inner.contains(&x) {
            for (direction, populations) in segment.iter_mut().enumerate() {
                let incoming = || lattice.incoming(state, [x, y], direction);
                populations[x - first] = if links == SOLID { 0.0 } else { incoming() };
            }
        }
    }
}
