//! Skipping the tiles in which nothing can change.
//!
//! Under the standard biology, cells and chemicals spread by at most one position a tick. So the host
//! asks the device now and then where they are, and lists the tiles that they could reach before it
//! asks again. The passes run over only those.

use std::ops::Range;

use gigaplate_runtime::AdapterKind;

use super::shaders::{Shader, THREADS, TILE_ROWS, tile_width};
use super::{GpuStepper, tiles};
use crate::common::error::Result;
use crate::common::wgsl::constants;
use crate::model::declared::kernel::Step;
use crate::model::rules::Pass;
use crate::model::world::World;

constants! { constants_wgsl:
    /// An area is the unit that the device reports on. It is [`THREADS`] wide.
    AREA_ROWS = 4 * TILE_ROWS;
    HAS_CELLS = 1;
    HAS_CHEMICALS = 2;
    /// The first passes of a tick, whose lists are interleaved.
    LISTED_PASSES = 3;
}

/// How far the lists reach beyond what was found, in positions.
const REACH: u32 = 128;
/// The ticks for which they hold. The rest of the reach is for intents, claims and blocks of the
/// ground, which lie beside what they come from.
const VALID_TICKS: u32 = REACH - 4;
/// Asking makes the host wait, so it is not done again for this many ticks, whatever edits come.
const LEAST_INTERVAL: u32 = 50;
/// The same, after finding that there is too little to skip.
const BUSY_INTERVAL: u32 = 1000;
/// A list has an entry for each row of its dispatch, and every device allows this many.
const MAX_ENTRIES: usize = 65_535;

/// What the host knows of the active tiles.
pub struct Activity {
    /// In a small world the time goes to starting passes, not to running them. In an ensemble, worlds
    /// with lists of different lengths could not share a dispatch.
    is_worthwhile: bool,
    /// The workgroups of each listed pass.
    workgroups: [[u32; 3]; LISTED_PASSES as usize],
    valid_for: u32,
    ask_in: u32,
}

/// The areas across a world, and down it.
pub fn areas(world: &World) -> [u32; 2] {
    [world.width.div_ceil(THREADS), world.height.div_ceil(AREA_ROWS)]
}

/// The words of the claims' buffer that hold the lists. They follow the maps' levels.
pub fn list_words(world: &World) -> Range<usize> {
    let start = world.padded_area as usize / 2 + world.map_size().area() as usize;
    let [across, down, _] = tiles(world.width, world.height, THREADS);
    start..start + LISTED_PASSES as usize * MAX_ENTRIES.min((across * down) as usize)
}

/// The parts of a wrapped side, each of `part` lines, that are within [`REACH`] of its nth stretch of
/// `length` lines. Some may come twice.
fn within_reach(nth: u32, length: u32, part: u32, side: u32) -> impl Iterator<Item = usize> {
    let (start, end) = (nth * length, side.min((nth + 1) * length) + REACH);
    let wrapped_back = (side + start).saturating_sub(REACH).min(side)..side;
    let wrapped_on = 0..end.saturating_sub(side).min(side);
    [wrapped_back, start.saturating_sub(REACH)..end.min(side), wrapped_on]
        .into_iter()
        .filter(|lines| !lines.is_empty())
        .flat_map(move |lines| (lines.start / part) as usize..lines.end.div_ceil(part) as usize)
}

/// Each run of `height` tiles of this width that an area with any of `flags` can reach, in reading
/// order. An entry holds its column, and above that its first row.
fn list_tiles(world: &World, found: &[u32], flags: u32, [width, height]: [u32; 2]) -> Vec<u32> {
    let [across, down, _] = tiles(world.width, world.height, width);
    let mut reached = vec![vec![false; across as usize]; (down / height) as usize];
    for (y, areas) in (0..).zip(found.chunks(areas(world)[0] as usize)) {
        let mut columns = vec![false; across as usize];
        for (x, _) in (0..).zip(areas).filter(|&(_, &found)| found & flags != 0) {
            within_reach(x, THREADS, width, world.width).for_each(|column| columns[column] = true);
        }
        for row in within_reach(y, AREA_ROWS, height * TILE_ROWS, world.height) {
            reached[row].iter_mut().zip(&columns).for_each(|(tile, &column)| *tile |= column);
        }
    }
    let entries = (0..).zip(reached).flat_map(|(row, tiles): (u32, _)| {
        let columns = (0..).zip(tiles).filter(|&(_, is_reached)| is_reached);
        columns.map(move |(column, _): (u32, _)| (row * height) << 16 | column)
    });
    entries.collect()
}

impl Activity {
    pub fn new(kind: AdapterKind, world: &World, is_alone: bool) -> Self {
        let least_area = if kind == AdapterKind::Software { 1 << 14 } else { 1 << 21 };
        let is_worthwhile = is_alone && world.padded_area >= least_area;
        Self { is_worthwhile, workgroups: Default::default(), valid_for: 0, ask_in: 0 }
    }

    /// Call it when anything but a tick changes the planes or the maps.
    pub fn forget(&mut self) {
        self.valid_for = 0;
    }

    /// Counts ticks that are about to run. They may use the lists only if those hold for them all.
    pub fn begin_ticks(&mut self, ticks: usize) {
        self.valid_for = self.valid_for.saturating_sub(ticks as u32);
        self.ask_in = self.ask_in.saturating_sub(ticks as u32);
    }

    pub fn is_listed(&self) -> bool {
        self.valid_for > 0
    }

    pub fn workgroups(&self, pass: Pass) -> Option<[u32; 3]> {
        self.workgroups.get(pass as usize).copied().filter(|_| self.is_listed())
    }
}

impl GpuStepper {
    /// Makes new lists if the present ones will not last for these ticks, and if it is time to ask.
    pub(super) async fn list_active_tiles(&mut self, ticks: usize) -> Result<()> {
        let Activity { is_worthwhile, valid_for, ask_in, .. } = self.activity;
        let is_standard = || self.schedule.steps() == Pass::TICK.map(Step::Standard);
        if !is_worthwhile || valid_for as usize > ticks || ask_in > 0 || !is_standard() {
            return Ok(());
        }
        let (world, [across, down]) = (self.world, areas(&self.world));
        self.bind(&[Shader::FIND_ACTIVITY]).await?;
        let mut batch = self.device().batch();
        batch.dispatch(self.kernels.get(&Shader::FIND_ACTIVITY), [across, down, 1]);
        let found = batch.read(&self.buffers.activity, 0..self.buffers.activity.len());
        batch.submit().await?;
        let mut found = found.collect().await?;
        // Anything may come into a halo.
        if world.is_strip() {
            let area = |y: u32| (y * across) as usize;
            found[..area(world.own_top.div_ceil(AREA_ROWS))].fill(HAS_CELLS | HAS_CHEMICALS);
            found[area(world.own_bottom / AREA_ROWS)..].fill(HAS_CELLS | HAS_CHEMICALS);
        }
        // Along an odd side, the blocks of the ground that a tile updates can lie anywhere.
        if (world.width | world.height) % 2 == 1 && found.iter().any(|&found| found != 0) {
            found.iter_mut().for_each(|found| *found |= HAS_CHEMICALS);
        }

        let tile_rows = world.height.div_ceil(TILE_ROWS);
        let height = 1 << (tile_rows | (AREA_ROWS / TILE_ROWS)).trailing_zeros();
        let list = |pass, flags| list_tiles(&world, &found, flags, [tile_width(pass), height]);
        let mut lists = [
            list(Pass::Intent, HAS_CELLS),
            list(Pass::Resolve, HAS_CELLS | HAS_CHEMICALS),
            list(Pass::Apply, HAS_CELLS),
        ];
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        // Following a list costs each workgroup a little.
        if longest > MAX_ENTRIES || 8 * height * lists[2].len() as u32 > 7 * across * tile_rows {
            (self.activity.valid_for, self.activity.ask_in) = (0, BUSY_INTERVAL);
            return Ok(());
        }
        // So that intent and resolve each start on what is still in the cache.
        lists[1..].iter_mut().for_each(|list| list.reverse());
        let entries = |nth| lists.each_ref().map(|list| list.get(nth).copied().unwrap_or(0));
        let words: Vec<_> = (0..longest).flat_map(entries).collect();
        self.device().upload(&self.buffers.claims, list_words(&world).start, &words).await?;
        self.activity.workgroups = lists.map(|list| [height, list.len() as u32, 1]);
        (self.activity.valid_for, self.activity.ask_in) = (VALID_TICKS, LEAST_INTERVAL);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn reach_is_measured_in_lines_round_a_side_of_any_length() {
        for side in [1, 100, 129, 300, 513, 1024, 1030_u32] {
            for (length, part) in [(128, 128), (128, 512), (32, 8), (32, 32)] {
                for nth in 0..side.div_ceil(length) {
                    let lines = nth * length + REACH * (side - 1)
                        ..side.min((nth + 1) * length) + REACH * (side + 1);
                    let expected: BTreeSet<_> =
                        lines.map(|line| (line % side / part) as usize).collect();
                    assert_eq!(expected, within_reach(nth, length, part, side).collect());
                }
            }
        }
    }
}
