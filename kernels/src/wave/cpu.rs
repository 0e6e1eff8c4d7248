//! Steps the rows in parallel, and then applies the barriers and the sources.

use rayon::prelude::*;

use super::{Wave, Weights};

/// Fewer cells than this are not worth another thread.
const CELLS_PER_TASK: usize = 1 << 15;

pub(super) fn advance(wave: &Wave, weights: &Weights, state: &mut [f32], steps: usize) {
    if state.is_empty() {
        return;
    }
    let (mut now, mut before) = state.split_at_mut(state.len() / 2);
    let barriers: Vec<_> = wave.barriers.cells().collect();
    for nth in 0..steps {
        step(wave, weights, now, before);
        barriers.iter().for_each(|&cell| before[cell] = 0.0);
        let clock = wave.first_step.wrapping_add(nth as u32) as usize;
        for source in &wave.sources {
            let sample = if source.repeats { clock % source.signal.len().max(1) } else { clock };
            before[wave.cell(source.position)] += source.signal.get(sample).unwrap_or(&0.0);
        }
        std::mem::swap(&mut now, &mut before);
    }
    if !steps.is_multiple_of(2) {
        now.swap_with_slice(before);
    }
}

/// Overwrites `before` with the next heights.
fn step(wave: &Wave, weights: &Weights, now: &[f32], before: &mut [f32]) {
    let [width, height] = wave.size;
    let zeros = vec![0.0; width];
    let row = |y: usize| &now[y * width..][..width];
    let next = |here: f32, before: f32, [left, right, up, down]: [f32; 4]| {
        let laplacian = (left + right) + (up + down) - 4.0 * here;
        weights.now * here + weights.before * before + weights.laplacian * laplacian
    };
    let rows = before.par_chunks_mut(width).enumerate();
    rows.with_min_len(CELLS_PER_TASK.div_ceil(width)).for_each(|(y, out)| {
        let (here, out) = (row(y), &mut out[..width]);
        let up = if y > 0 || wave.wraps { row((y + height - 1) % height) } else { &zeros[..width] };
        let down =
            if y + 1 < height || wave.wraps { row((y + 1) % height) } else { &zeros[..width] };
        for x in 1..width - 1 {
            out[x] = next(here[x], out[x], [here[x - 1], here[x + 1], up[x], down[x]]);
        }
        for x in (0..width).step_by((width - 1).max(1)) {
            let left = if x > 0 || wave.wraps { here[(x + width - 1) % width] } else { 0.0 };
            let right = if x + 1 < width || wave.wraps { here[(x + 1) % width] } else { 0.0 };
            out[x] = next(here[x], out[x], [left, right, up[x], down[x]]);
        }
    });
}
