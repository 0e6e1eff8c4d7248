//! Where a world is cut into strips, and which device gets each.
//!
//! Each device gets rows in proportion to its speed, and cuts them further if its buffers are too
//! small. Every cut is at a block of the maps, and every halo is whole blocks.

use std::ops::Range;

use crate::backend::capacity::{Contents, Processor, bytes_needed};
use crate::common::size::Size;
use crate::model::layout::MAP_BLOCK;
use crate::model::world::World;

/// The most positions in one set of planes. Shaders and vector gathers index them with 31 bits.
const MAX_POSITIONS: u64 = 1 << 30;
/// A deeper halo is exchanged less often, but all its rows are computed twice.
const ROWS_PER_HALO_ROW: u32 = 200;
const DEEPEST_HALO: u32 = 64;
/// A GPU rank with this many halos' worth of rows gives its two edges strips of their own. Those run
/// first, and travel while the rest runs.
const HALOS_TO_OVERLAP: u32 = 16;

/// The rows that one strip owns, and where it lives.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Share {
    pub rows: Range<u32>,
    pub rank: usize,
    /// Among those of its rank.
    pub device: usize,
}

/// How a world is held.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Plan {
    pub contents: Contents,
    /// The rows of each halo. It is zero if the world is not cut.
    pub halo: u32,
    /// From the top down.
    pub shares: Vec<Share>,
}

/// A strip's two edges must not meet, and its halos must not either.
fn least_rows(halo: u32) -> u32 {
    2 * halo + MAP_BLOCK
}

/// Cuts rows into parts of at least `least`, and shares the rest out by weight.
fn divide(rows: Range<u32>, least: u32, weights: &[u64]) -> Vec<Range<u32>> {
    let spare = u64::from(rows.len() as u32 - least * weights.len() as u32);
    let (total, mut before) = (weights.iter().sum::<u64>(), 0);
    let mut cuts = Vec::new();
    for (nth, weight) in (0..).zip(weights) {
        let extra = (spare * before / total) as u32 / MAP_BLOCK * MAP_BLOCK;
        cuts.push(rows.start + nth * least + extra);
        before += weight;
    }
    cuts.push(rows.end);
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The most rows that one set of planes can have on a device.
fn most_rows(width: u32, contents: Contents, processor: &Processor) -> u32 {
    let fits = |height| {
        let size = Size { width, height };
        size.area() <= MAX_POSITIONS
            && bytes_needed(&World::new(size, false), contents).0 <= processor.buffer_bytes
    };
    let bits = (0..=Size::MAX_SIDE.ilog2()).rev().map(|bit| 1 << bit);
    bits.fold(
        0,
        |rows, bit| {
            if rows + bit <= Size::MAX_SIDE && fits(rows + bit) { rows + bit } else { rows }
        },
    )
}

impl Plan {
    /// Takes no account of memory, other than the size of a buffer. A short world uses only the first
    /// few devices. The error says why there is no way to hold the world.
    pub fn new(size: Size, contents: Contents, processors: &[Processor]) -> Result<Self, String> {
        let most = |processor| most_rows(size.width(), contents, processor);
        let share = |rows, own: &Processor| Share { rows, rank: own.rank, device: own.device };
        let too_wide = |processor: &Processor, height| {
            let strip = World::new(Size { height, ..size }, false);
            let needed = bytes_needed(&strip, contents).0.div_ceil(1 << 20);
            let limit = processor.buffer_bytes >> 20;
            format!("it needs a buffer of {needed} MiB and the GPU allows {limit}")
        };
        let least_halo = contents.reach.map(|reach| reach.next_multiple_of(MAP_BLOCK));
        let count = least_halo.map_or(0, |halo| size.height() / least_rows(halo)) as usize;
        let processors = &processors[..count.clamp(1, processors.len())];
        if let [only] = processors
            && size.height() <= most(only)
        {
            return Ok(Self { contents, halo: 0, shares: vec![share(0..size.height(), only)] });
        }
        let least_halo = least_halo.filter(|_| count > 1);
        let least_halo = least_halo.ok_or_else(|| too_wide(&processors[0], size.height()))?;

        let speeds: Vec<_> = processors.iter().map(|processor| processor.speed).collect();
        let parts = divide(0..size.height(), least_rows(least_halo), &speeds);
        let parts = || parts.iter().cloned().zip(processors);
        let shortest = parts().map(|(rows, own)| most(own).min(rows.len() as u32)).min();
        let halo = (shortest.unwrap_or(0) / ROWS_PER_HALO_ROW).next_multiple_of(MAP_BLOCK);
        let halo = halo.min(DEEPEST_HALO).max(least_halo);
        let (least, mut shares) = (least_rows(halo), Vec::new());
        for (rows, processor) in parts() {
            // Room for both halos, the row for parity, and cuts that are rounded to blocks.
            let room = most(processor).saturating_sub(least + MAP_BLOCK);
            if room < 2 * least {
                return Err(too_wide(processor, 3 * least + MAP_BLOCK));
            }
            let overlaps = processor.is_gpu
                && processors.iter().any(|other| other.rank != processor.rank)
                && rows.len() as u32 >= HALOS_TO_OVERLAP * halo;
            let middle = match overlaps {
                true => rows.start + least..(rows.end - least) / MAP_BLOCK * MAP_BLOCK,
                false => rows.clone(),
            };
            let edges = [rows.start..middle.start, middle.end..rows.end];
            let equal = vec![1; middle.len().div_ceil(room as usize)];
            let cut = [&edges[..1], &divide(middle, least, &equal), &edges[1..]].concat();
            shares.extend(
                cut.into_iter().filter(|rows| !rows.is_empty()).map(|rows| share(rows, processor)),
            );
        }
        Ok(Self { contents, halo, shares })
    }

    /// The dimensions of each strip of a world, or of the world if it is not cut.
    pub fn parts(&self, world: World) -> impl Iterator<Item = World> {
        self.shares.iter().map(move |share| match self.halo {
            0 => world,
            halo => world.strip(share.rows.clone(), halo),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_cover_any_world_once_and_each_fits_its_buffers() {
        let mut cut = 0;
        for (width, height) in [(1, 1), (70, 47), (999, 131), (8192, 4097), (65_536, 65_536)] {
            for (ranks, reach, buffer_bytes) in [(1, 4, 128 << 20), (3, 21, 1 << 31), (64, 1, !0)] {
                let processor = |rank: usize| Processor {
                    rank,
                    speed: 1 + 200 * (rank as u64 % 2),
                    is_gpu: buffer_bytes != !0,
                    buffer_bytes,
                    ..Processor::of(None)
                };
                let processors: Vec<_> = (0..ranks).map(processor).collect();
                let (size, usual) = (Size { width, height }, Contents::usual());
                let contents = Contents { reach: Some(reach), ..usual };
                let plan = Plan::new(size, contents, &processors).unwrap();
                let mut next = 0;
                for strip in plan.parts(World::new(size, false)) {
                    assert!(strip.owned().start == next && next % MAP_BLOCK == 0, "{plan:?}");
                    next = strip.owned().end;
                    assert!(bytes_needed(&strip, contents).0 <= buffer_bytes, "{plan:?}");
                    assert!(strip.size().area() <= MAX_POSITIONS && strip.height <= height);
                    if strip.is_strip() {
                        let rows = strip.owned().len() as u32;
                        assert!(plan.halo >= reach && rows >= least_rows(plan.halo), "{plan:?}");
                    }
                }
                assert_eq!(next, height);
                cut += usize::from(plan.shares.len() > 1);
            }
        }
        assert_eq!(cut, 8);
    }
}
