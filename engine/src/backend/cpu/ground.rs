//! The ground's update on the CPU: runs `rules::ground` over pairs of rows.

use bytemuck::{Pod, cast_slice};
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::CpuStepper;
use super::environment::EnvironmentRow;
use super::queue::BATCH;
use super::rows::{CHUNK, Chunk, any_has_bits, band_rows, prefetch};
use crate::model::layout::{Environment, Ground, MAP_BLOCK, SEALED, Seasons};
use crate::model::maps::{Block, Map, Maps};
use crate::model::rules::Context;
use crate::model::rules::ground::{Flows, block_row_number, owns_block, update_block};
use crate::model::rules::tally::{HEAT, SUPPLIED, WASHED_OUT};

/// The tallies of a band's [`Flows`], in the order of their sums.
const FLOWS: [u32; 3] = [SUPPLIED, WASHED_OUT, HEAT];

impl CpuStepper {
    pub(super) fn update_ground(&mut self) {
        let Self { cx, simd, planes, maps, tallies, .. } = self;
        let mut rows: Vec<_> = planes.ground.chunks_mut(cx.world.pitch as usize).collect();
        rows.rotate_left(cx.world.first_block_row(cx.tick.block_y) as usize);
        let band = band_rows(&cx.world);
        let updated = rows.par_chunks_mut(band as usize).enumerate().with_max_len(1).map(
            |(nth, rows)| dispatch!(*simd, _simd => update_band(cx, maps, nth as u32 * band, rows)),
        );
        let sums = updated.reduce(|| [0; 3], |[a, b, c], [d, e, f]| [a + d, b + e, c + f]);
        FLOWS.into_iter().zip(sums).for_each(|(tally, sum)| tallies.0[tally as usize] += sum);
    }
}

/// 2×2 blocks that lie side by side in a pair of rows.
#[derive(Clone, Copy)]
struct Stretch {
    /// The upper row, among those of the band.
    row: usize,
    /// The two columns of the first block. The lone column of an odd width has no second.
    left: usize,
    right: Option<usize>,
    blocks: usize,
}

/// Blocks that wait until they fill a chunk. Each array of four has their corners, in reading order.
struct Blocks {
    ground: [Chunk<Ground>; 4],
    environment: [Chunk<Environment>; 4],
    positions: Chunk<u32>,
    /// Bits 0 and 1 are clear if the block spans a walled edge, along x and along y.
    connected: Chunk<u32>,
    stretches: Vec<Stretch>,
    count: usize,
    /// False in a halo.
    are_counted: bool,
    /// By [`FLOWS`].
    sums: [u64; 3],
}

/// Whether a row has no chemicals, and gets none.
fn is_barren(row: &[Ground], maps: &Maps, y: u32) -> bool {
    let mut supply = maps.0[Map::Supply as usize].row(y / MAP_BLOCK);
    !any_has_bits(cast_slice(row), !SEALED)
        && supply.all(|block| matches!(block, Block::Uniform(Seasons(0))))
}

/// Updates a band of rows. `top` counts from the row at which this tick's 2×2 blocks start.
#[inline(always)]
fn update_band(cx: &Context, maps: &Maps, top: u32, rows: &mut [&mut [Ground]]) -> [u64; 3] {
    // A local copy tells the compiler that the rates do not change within the loop.
    let cx = &{ *cx };
    let (world, width) = (&cx.world, cx.world.width as usize);
    let mut levels = EnvironmentRow::new(cx, maps, &[Map::Supply]);
    let mut lower_levels = EnvironmentRow::new(cx, maps, &[Map::Supply]);
    let (mut blocks, first) = (Blocks::new(), world.first_block_row(cx.tick.block_y));
    for (row, y) in (0..rows.len()).zip(top..).step_by(2) {
        let (upper_y, lower_y) = ((first + y) % world.height, (first + y + 1) % world.height);
        if is_barren(rows[row], maps, upper_y)
            && rows.get(row + 1).is_none_or(|row| is_barren(row, maps, lower_y))
        {
            continue;
        }
        if blocks.are_counted != owns_block(world, upper_y) {
            blocks.update(cx, rows);
            blocks.are_counted ^= true;
        }
        let number = block_row_number(cx, upper_y) * world.width;
        let environment = [levels.at(upper_y), lower_levels.at(lower_y)];
        let along_y = u32::from(world.walled == 0 || lower_y != 0) << 1;
        let (mut x, mut left) = (0, cx.tick.block_x as usize);
        while x < width {
            // The block that wraps round the edge, and the lone column, are stretches of their own.
            let whole = ((width - left).min(width - x) / 2).min(CHUNK);
            let right = (x + 1 < width).then_some(if whole > 0 { left + 1 } else { 0 });
            let stretch = Stretch { row, left, right, blocks: whole.max(1) };
            if blocks.count + stretch.blocks > CHUNK {
                blocks.update(cx, rows);
            }
            let connected = along_y | u32::from(whole > 0 || world.walled == 0);
            blocks.add(stretch, rows, environment, [number + x as u32, connected]);
            (x, left) = (x + 2 * stretch.blocks, left + 2 * stretch.blocks);
            left -= if left >= width { width } else { 0 };
        }
    }
    blocks.update(cx, rows);
    blocks.sums
}

impl Stretch {
    /// Splits its part of a row into left and right corners, from lane `first` on.
    #[inline(always)]
    fn unzip<T: Pod>(
        &self,
        row: &[T],
        [lefts, rights]: &mut [Chunk<T>; 2],
        first: usize,
        beyond: T,
    ) {
        let (lefts, rights) =
            (&mut lefts[first..][..self.blocks], &mut rights[first..][..self.blocks]);
        if self.right != Some(self.left + 1) {
            (lefts[0], rights[0]) = (row[self.left], self.right.map_or(beyond, |right| row[right]));
            return;
        }
        let pairs = &row[self.left..].as_chunks::<2>().0[..self.blocks];
        for nth in 0..self.blocks {
            [lefts[nth], rights[nth]] = pairs[nth];
        }
    }

    /// Undoes [`Self::unzip`].
    #[inline(always)]
    fn zip(&self, row: &mut [Ground], [lefts, rights]: &[Chunk<Ground>; 2], first: usize) {
        let (lefts, rights) = (&lefts[first..][..self.blocks], &rights[first..][..self.blocks]);
        if self.right != Some(self.left + 1) {
            row[self.right.unwrap_or(self.left)] = rights[0];
            row[self.left] = lefts[0];
            return;
        }
        let pairs = &mut row[self.left..].as_chunks_mut::<2>().0[..self.blocks];
        for nth in 0..self.blocks {
            pairs[nth] = [lefts[nth], rights[nth]];
        }
    }
}

impl Blocks {
    #[inline(always)]
    fn new() -> Self {
        Self {
            ground: [Chunk::of(Ground(0)); 4],
            environment: [Chunk::of(Environment(0)); 4],
            positions: Chunk::of(0),
            connected: Chunk::of(0),
            stretches: Vec::with_capacity(32),
            count: 0,
            are_counted: true,
            sums: [0; 3],
        }
    }

    /// A corner that a block lacks acts as a wall.
    #[inline(always)]
    fn add(
        &mut self,
        stretch: Stretch,
        rows: &[&mut [Ground]],
        environment: [&[Environment]; 2],
        [position, connected]: [u32; 2],
    ) {
        let lanes = self.count..self.count + stretch.blocks;
        for (half, levels) in environment.into_iter().enumerate() {
            let corners = &mut self.ground.as_chunks_mut().0[half];
            match rows.get(stretch.row + half) {
                Some(row) => {
                    if stretch.blocks == CHUNK {
                        prefetch(row[stretch.left..].as_chunks::<2>().0);
                    }
                    stretch.unzip(row, corners, lanes.start, Ground(SEALED));
                }
                None => {
                    corners.iter_mut().for_each(|corner| corner[lanes.clone()].fill(Ground(SEALED)))
                }
            }
            let corners = &mut self.environment.as_chunks_mut().0[half];
            stretch.unzip(levels, corners, lanes.start, Environment(0));
        }
        let (positions, flags) =
            (&mut self.positions[lanes.clone()], &mut self.connected[lanes.clone()]);
        for nth in 0..stretch.blocks {
            (positions[nth], flags[nth]) = (position + 2 * nth as u32, connected);
        }
        self.count = lanes.end;
        self.stretches.push(stretch);
    }

    /// Updates the blocks that wait, and writes them back.
    #[inline(always)]
    fn update(&mut self, cx: &Context, rows: &mut [&mut [Ground]]) {
        let Self { ground: [a, b, c, d], environment: [e, f, g, h], positions, connected, .. } =
            self;
        let end = self.count.next_multiple_of(BATCH).min(CHUNK);
        for nth in self.count..end {
            [a[nth], b[nth], c[nth], d[nth]] = [Ground(SEALED); 4];
        }
        let mut flows = Flows::default();
        for nth in 0..end {
            let (corners, environment) =
                ([a[nth], b[nth], c[nth], d[nth]], [e[nth], f[nth], g[nth], h[nth]]);
            let connected = [connected[nth] & 1 != 0, connected[nth] & 2 != 0];
            [a[nth], b[nth], c[nth], d[nth]] =
                update_block(cx, positions[nth], corners, environment, connected, &mut flows);
        }
        for (sum, flow) in self.sums.iter_mut().zip([flows.supplied, flows.washed_out, flows.heat])
        {
            *sum += u64::from(flow) * u64::from(self.are_counted);
        }
        self.count = 0;
        let mut first = 0;
        for stretch in self.stretches.drain(..) {
            for (row, corners) in rows[stretch.row..].iter_mut().zip(self.ground.as_chunks().0) {
                stretch.zip(row, corners, first);
            }
            first += stretch.blocks;
        }
    }
}
