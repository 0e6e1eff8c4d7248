//! The maps of light, temperature, nutrient supply and antibiotic. The host stores and paints them,
//! and backends get copies.

mod grid;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::grid::{Block, BlockChange, Grid, Patch};
use crate::common::size::Size;
use crate::model::biology::compiled::{blend_seasons, map_level};
use crate::model::layout::{Environment, FULL_LEVEL, MAP_BLOCK, SUBLEVELS, Seasons};
use crate::model::pattern::{PATTERN_MAX, Pattern, PatternSampler, Terrain};
use crate::model::rates::{DEGREE, FRACTION_BITS};
use crate::model::region::Region;
use crate::model::rules::random::hash_combine;

/// In a world of more positions than this, a gentle slope is sampled once a block.
const LARGE_WORLD: u64 = 512 * 512;
/// A slope is gentle where a block's corners differ by less than this, out of [`PATTERN_MAX`].
const GENTLE: u32 = PATTERN_MAX / 10;

/// Degrees, where a scenario sets no temperature or optimum.
pub(crate) const ROOM_TEMPERATURE: u32 = 25;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Map {
    Light,
    Temperature,
    Supply,
    Antibiotic,
}

/// Sets one map within a region.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Paint {
    pub map: Map,
    /// Whether it sets the summer value, and the winter one.
    pub seasons: [bool; 2],
    /// The sublevels at the bottom and the top of the pattern. Without one, the first is used.
    pub levels: [u32; 2],
    pub pattern: Option<Pattern>,
    /// The heights of the pattern that count as its bottom and top.
    pub band: [u32; 2],
    pub region: Region,
}

impl Map {
    /// In the order of the bytes of [`Environment`].
    pub const ALL: [Self; 4] = [Self::Light, Self::Temperature, Self::Supply, Self::Antibiotic];

    /// Its highest value, in sublevels.
    pub fn max_sublevel(self) -> u32 {
        SUBLEVELS * if matches!(self, Self::Light | Self::Supply) { FULL_LEVEL } else { 255 }
    }
}

impl Paint {
    /// Where a height of the pattern lies within `band`, from 0 to [`PATTERN_MAX`].
    pub fn band_fraction(&self, height: u32) -> u32 {
        let [bottom, top] = self.band;
        (height.saturating_sub(bottom) * PATTERN_MAX / (top - bottom).max(1)).min(PATTERN_MAX)
    }

    /// `old`, with the painted seasons set to `level`.
    pub fn applied_to(&self, old: Seasons, level: u32) -> Seasons {
        with_level(old, self.seasons, level)
    }
}

fn with_level(old: Seasons, [summer, winter]: [bool; 2], level: u32) -> Seasons {
    let painted = if summer { old.with_summer(level) } else { old };
    if winter { painted.with_winter(level) } else { painted }
}

/// The position at an offset into a block. Past the edge of the world, a block repeats its last line.
fn within_world(size: Size, [left, top]: [u32; 2], [x, y]: [u32; 2]) -> [u32; 2] {
    [(left + x).min(size.width() - 1), (top + y).min(size.height() - 1)]
}

/// Interpolates between two levels, by a fraction out of [`PATTERN_MAX`].
pub(crate) fn interpolate([bottom, top]: [u32; 2], fraction: u32) -> u32 {
    (bottom * (PATTERN_MAX - fraction) + top * fraction + PATTERN_MAX / 2) / PATTERN_MAX
}

/// A grid for each of [`Map::ALL`]. Backends share them.
#[derive(Clone)]
pub(crate) struct Maps(pub [Arc<Grid>; 4]);

impl Maps {
    /// Full light at room temperature, with no nutrient supply and no antibiotic.
    pub fn new(size: Size) -> Self {
        Self([FULL_LEVEL, ROOM_TEMPERATURE * DEGREE as u32, 0, 0].map(|level| {
            let seasons = Seasons(0).with_summer(level * SUBLEVELS).with_winter(level * SUBLEVELS);
            Arc::new(Grid::of_blocks(size.in_blocks(MAP_BLOCK), std::iter::repeat(seasons)))
        }))
    }

    /// The level of each map at a position, rounded as the rules see it.
    pub fn environment(&self, at: [u32; 2], winter: u32, dither: u32) -> Environment {
        let mut levels = [0; 4];
        for (level, grid) in levels.iter_mut().zip(&self.0) {
            *level = map_level(grid.at(at), winter, dither) as u8;
        }
        Environment(u32::from_le_bytes(levels))
    }

    /// A map's level at a position, with the fraction that [`Self::environment`] rounds away.
    pub fn level(&self, map: Map, at: [u32; 2], winter: u32) -> f64 {
        f64::from(blend_seasons(self.0[map as usize].at(at), winter))
            / f64::from(1 << FRACTION_BITS)
    }

    /// Sets a map at exactly the positions of the paint's region.
    pub fn paint(&mut self, paint: &Paint, terrain: Terrain<'_>) {
        let (size, footprint) = (terrain.size, paint.region.footprint(terrain));
        let sampler = paint.pattern.clone().map(|pattern| PatternSampler::new(pattern, terrain));
        let fraction =
            |at| paint.band_fraction(sampler.as_ref().map_or(0, |sampler| sampler.at(at)));
        let may_sample =
            size.area() > LARGE_WORLD && sampler.as_ref().is_some_and(PatternSampler::is_smooth);
        let change = |[left, top]: [u32; 2], block: Block<'_>| {
            let covered = footprint.covers(
                left..size.width().min(left + MAP_BLOCK),
                top..size.height().min(top + MAP_BLOCK),
            );
            if covered == Some(false) {
                return BlockChange::Keep;
            }
            let within = |offset| within_world(size, [left, top], offset);
            let is_gentle = || {
                const LAST: u32 = MAP_BLOCK - 1;
                let mut corners =
                    [[0, 0], [LAST, 0], [0, LAST], [LAST, LAST]].map(within).map(fraction);
                corners.sort_unstable();
                corners[3] - corners[0] < GENTLE
            };
            let level_at = |at| interpolate(paint.levels, fraction(at));
            let uniform = (sampler.is_none() || (may_sample && is_gentle()))
                .then(|| level_at(within([MAP_BLOCK / 2; 2])));
            if let (Some(true), Some(level), Block::Uniform(old)) = (covered, uniform, block) {
                return BlockChange::Fill(paint.applied_to(old, level));
            }
            let mut patch = block.patch();
            for (nth, seasons) in (0..).zip(&mut patch) {
                let at = within([nth % MAP_BLOCK, nth / MAP_BLOCK]);
                if covered.unwrap_or_else(|| footprint.contains(at)) {
                    *seasons = paint.applied_to(*seasons, uniform.unwrap_or_else(|| level_at(at)));
                }
            }
            BlockChange::Replace(patch)
        };
        let grid = &mut self.0[paint.map as usize];
        *grid = Arc::new(grid.changed(change));
    }

    /// Sets a map wherever `level_at` gives a sublevel. With no `seasons` it sets both, except where
    /// the map has that level now, with the year at `winter`.
    pub fn set(
        &mut self,
        (map, size): (Map, Size),
        (seasons, winter): (Option<[bool; 2]>, u32),
        level_at: impl Fn([u32; 2]) -> Option<u32> + Sync,
    ) {
        // Between two seasons, a map lies between sublevels.
        const SUBLEVEL: u32 = (1 << FRACTION_BITS) / SUBLEVELS;
        let change = |corner, block: Block<'_>| {
            let mut patch = block.patch();
            for (nth, own) in (0..).zip(&mut patch) {
                let at = within_world(size, corner, [nth % MAP_BLOCK, nth / MAP_BLOCK]);
                let Some(level) = level_at(at) else { continue };
                let differs = blend_seasons(*own, winter).abs_diff(level * SUBLEVEL) >= SUBLEVEL;
                *own = with_level(*own, seasons.unwrap_or([differs; 2]), level);
            }
            BlockChange::Replace(patch)
        };
        let grid = &mut self.0[map as usize];
        *grid = Arc::new(grid.changed(change));
    }

    /// The maps' part of the state hash.
    pub fn digest(&self) -> u64 {
        self.0.iter().map(|grid| grid.digest()).fold(0, hash_combine)
    }
}
