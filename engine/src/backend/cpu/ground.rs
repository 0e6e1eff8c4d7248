//! The ground's update on the CPU: runs `rules::ground` over pairs of rows.

use bytemuck::Pod;
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::CpuStepper;
use super::environment::EnvironmentRow;
use super::rows::{CHUNK, Chunk, band_rows, prefetch};
use crate::model::layout::{Environment, Ground, SEALED};
use crate::model::maps::{Map, Maps};
use crate::model::rules::Context;
use crate::model::rules::ground::{Flows, update_block};
use crate::model::rules::tally::{HEAT, SUPPLIED, Tallies, WASHED_OUT};

impl CpuStepper {
    pub(super) fn update_ground(&mut self) -> Tallies {
        let Self { cx, simd, planes, maps, .. } = self;
        let mut rows: Vec<_> = planes.ground.chunks_mut(cx.world.pitch as usize).collect();
        rows.rotate_left(cx.tick.block_y as usize);
        let band = band_rows(&cx.world);
        let updated = rows.par_chunks_mut(band as usize).enumerate().with_max_len(1).map(|(nth, rows)| {
            dispatch!(*simd, _simd => update_band(*cx, maps, nth as u32 * band, rows))
        });
        updated.reduce(Tallies::default, Tallies::plus)
    }
}

/// Updates a band of rows. `top` counts from the row at which this tick's 2×2 blocks start.
#[inline(always)]
fn update_band(cx: Context, maps: &Maps, top: u32, rows: &mut [&mut [Ground]]) -> Tallies {
    let (world, mut tallies) = (&cx.world, Tallies::default());
    let (width, start) = (world.width as usize, cx.tick.block_x as usize);
    let mut environment = [(); 2].map(|()| EnvironmentRow::new(&cx, maps, &[Map::Supply]));
    let mut beyond = vec![Ground(SEALED); width];
    for (y, pair) in (top..).step_by(2).zip(rows.chunks_mut(2)) {
        let lower_y = (y + cx.tick.block_y + 1) % world.height;
        let [upper_environment, lower_environment] = &mut environment;
        let environment = [
            upper_environment.at((y + cx.tick.block_y) % world.height),
            lower_environment.at(lower_y),
        ];
        let (upper, lower) = match pair {
            [upper, lower] => (&mut **upper, &mut **lower),
            lone => (&mut *lone[0], &mut beyond[..]),
        };
        let connected_y = world.walled == 0 || lower_y != 0;

        // Most blocks are two adjacent columns, and go in chunks. The block that wraps round the
        // edge, and the lone column of an odd width, go one at a time.
        let mut x = 0;
        while x < width {
            let (first, block) = ((x + start) % width, world.position_at([x as u32, y]));
            let whole = ((width - first).min(width - x) / 2).min(CHUNK);
            let mut flows = Flows::default();
            if whole > 0 {
                let columns = first..first + 2 * whole;
                let rows = [&mut upper[columns.clone()], &mut lower[columns.clone()]];
                let environment = [&environment[0][columns.clone()], &environment[1][columns]];
                flows = update_blocks(&cx, block, rows, environment, connected_y);
            } else {
                let (second, paired) = ((first + 1) % width, x + 1 < width);
                let partner = |row: &[Ground]| if paired { row[second] } else { Ground(SEALED) };
                let corners = [upper[first], partner(upper), lower[first], partner(lower)];
                let environment = [
                    environment[0][first],
                    environment[0][second],
                    environment[1][first],
                    environment[1][second],
                ];
                let [a, b, c, d] = update_block(
                    &cx,
                    block,
                    corners,
                    environment,
                    [world.walled == 0, connected_y],
                    &mut flows,
                );
                (upper[first], lower[first]) = (a, c);
                if paired {
                    (upper[second], lower[second]) = (b, d);
                }
            }
            tallies.count(SUPPLIED, flows.supplied);
            tallies.count(WASHED_OUT, flows.washed_out);
            tallies.count(HEAT, flows.heat);
            x += 2 * whole.max(1);
        }
    }
    tallies
}

/// Splits up to two chunks of a row into even and odd columns, padded with `beyond`.
#[inline(always)]
fn unzip<T: Pod>(row: &[T], beyond: T) -> [Chunk<T>; 2] {
    let [mut even, mut odd] = [Chunk::of(beyond); 2];
    for ((even, odd), pair) in even.iter_mut().zip(&mut odd.0).zip(row.as_chunks::<2>().0) {
        (*even, *odd) = (pair[0], pair[1]);
    }
    [even, odd]
}

#[inline(always)]
fn zip(row: &mut [Ground], even: &Chunk<Ground>, odd: &Chunk<Ground>) {
    for ((even, odd), pair) in even.iter().zip(&odd.0).zip(row.as_chunks_mut::<2>().0) {
        (pair[0], pair[1]) = (*even, *odd);
    }
}

#[inline(always)]
fn update_blocks(
    cx: &Context,
    first_block: u32,
    [upper, lower]: [&mut [Ground]; 2],
    environment: [&[Environment]; 2],
    connected_y: bool,
) -> Flows {
    let ([mut a, mut b], [mut c, mut d]) =
        (unzip(upper, Ground(SEALED)), unzip(lower, Ground(SEALED)));
    let (above, below) =
        (unzip(environment[0], Environment(0)), unzip(environment[1], Environment(0)));
    for row in [&upper, &lower] {
        prefetch(row.as_chunks::<2>().0);
    }
    let mut flows = Flows::default();
    for nth in 0..CHUNK {
        let corners = [a[nth], b[nth], c[nth], d[nth]];
        let environment = [above[0][nth], above[1][nth], below[0][nth], below[1][nth]];
        let block = first_block + 2 * nth as u32;
        [a[nth], b[nth], c[nth], d[nth]] =
            update_block(cx, block, corners, environment, [true, connected_y], &mut flows);
    }
    zip(upper, &a, &b);
    zip(lower, &c, &d);
    flows
}
