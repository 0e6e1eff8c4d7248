//! The environment maps. The host keeps them and paints them.

mod grid;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::grid::{Block, Change, Grid, Patch};
use crate::common::size::Size;
use crate::model::layout::{FULL_LEVEL, MAP_BLOCK, SUBLEVELS, Seasons, Weather};
use crate::model::pattern::{Field, Pattern, TOP, Terrain};
use crate::model::rates::{DEGREE, FINE_BITS};
use crate::model::region::Region;
use crate::model::rules::random::fold;
use crate::model::rules::weather::{blend, map_level};

/// In a world of more positions than this, a gentle slope is sampled once a block.
const LARGE_WORLD: u64 = 512 * 512;
/// A slope is gentle where a block's corners differ by less than this, out of [`TOP`].
const GENTLE: u32 = TOP / 10;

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
    /// Whether it touches the summer map, and the winter one.
    pub seasons: [bool; 2],
    /// The sublevels at the bottom and the top of the pattern. Without one, the first is used.
    pub levels: [u32; 2],
    pub pattern: Option<Pattern>,
    /// The heights of the pattern that count as its bottom and top.
    pub band: [u32; 2],
    pub region: Region,
}

impl Map {
    /// In the order of the bytes of [`Weather`].
    pub const ALL: [Self; 4] = [Self::Light, Self::Temperature, Self::Supply, Self::Antibiotic];

    /// Its highest value, in sublevels.
    pub fn most(self) -> u32 {
        SUBLEVELS * if matches!(self, Self::Light | Self::Supply) { FULL_LEVEL } else { 255 }
    }
}

impl Paint {
    /// How far up the band a height of the pattern lies, out of [`TOP`].
    pub fn rise(&self, height: u32) -> u32 {
        let [bottom, top] = self.band;
        (height.saturating_sub(bottom) * TOP / (top - bottom).max(1)).min(TOP)
    }

    pub fn over(&self, old: Seasons, level: u32) -> Seasons {
        let [summer, winter] = self.seasons;
        let painted = if summer { old.with_summer(level) } else { old };
        if winter { painted.with_winter(level) } else { painted }
    }
}

pub(crate) fn between([bottom, top]: [u32; 2], rise: u32) -> u32 {
    (bottom * (TOP - rise) + top * rise + TOP / 2) / TOP
}

/// A grid for each of [`Map::ALL`]. Backends share them.
#[derive(Clone)]
pub(crate) struct Climate(pub [Arc<Grid>; 4]);

impl Climate {
    /// Full light at room temperature, with no nutrient supply and no antibiotic.
    pub fn new(size: Size) -> Self {
        Self([FULL_LEVEL, ROOM_TEMPERATURE * DEGREE as u32, 0, 0].map(|level| {
            let seasons = Seasons(0).with_summer(level * SUBLEVELS).with_winter(level * SUBLEVELS);
            Arc::new(Grid::of_blocks(size.in_blocks(MAP_BLOCK), std::iter::repeat(seasons)))
        }))
    }

    /// As the rules see it.
    pub fn weather(&self, at: [u32; 2], winter: u32, dither: u32) -> Weather {
        let levels = self.0.each_ref().map(|grid| map_level(grid.at(at), winter, dither) as u8);
        Weather(u32::from_le_bytes(levels))
    }

    /// A map's level at a position, with the fraction that [`Self::weather`] rounds away.
    pub fn level(&self, map: Map, at: [u32; 2], winter: u32) -> f64 {
        f64::from(blend(self.0[map as usize].at(at), winter)) / f64::from(1 << FINE_BITS)
    }

    /// Exactly the positions of the region are painted.
    pub fn paint(&mut self, paint: &Paint, terrain: Terrain<'_>) {
        let (size, footprint) = (terrain.size, paint.region.footprint(terrain));
        let field = paint.pattern.clone().map(|pattern| Field::new(pattern, terrain));
        let rise = |at| paint.rise(field.as_ref().map_or(0, |field| field.at(at)));
        let may_sample = size.area() > LARGE_WORLD && field.as_ref().is_some_and(Field::is_smooth);
        let change = |[left, top]: [u32; 2], block: Block<'_>| {
            let covered = footprint.covers(
                left..size.width().min(left + MAP_BLOCK),
                top..size.height().min(top + MAP_BLOCK),
            );
            if covered == Some(false) {
                return Change::Keep;
            }
            // Past the edge of the world, a block repeats its last line.
            let within = |[x, y]: [u32; 2]| {
                [(left + x).min(size.width() - 1), (top + y).min(size.height() - 1)]
            };
            let is_gentle = || {
                const LAST: u32 = MAP_BLOCK - 1;
                let mut corners =
                    [[0, 0], [LAST, 0], [0, LAST], [LAST, LAST]].map(within).map(rise);
                corners.sort_unstable();
                corners[3] - corners[0] < GENTLE
            };
            let level_at = |at| between(paint.levels, rise(at));
            let even = (field.is_none() || (may_sample && is_gentle()))
                .then(|| level_at(within([MAP_BLOCK / 2; 2])));
            if let (Some(true), Some(level), Block::Even(old)) = (covered, even, block) {
                return Change::Fill(paint.over(old, level));
            }
            let mut patch = block.patch();
            for (nth, seasons) in (0..).zip(&mut patch) {
                let at = within([nth % MAP_BLOCK, nth / MAP_BLOCK]);
                if covered.unwrap_or_else(|| footprint.contains(at)) {
                    *seasons = paint.over(*seasons, even.unwrap_or_else(|| level_at(at)));
                }
            }
            Change::Replace(patch)
        };
        let grid = &mut self.0[paint.map as usize];
        *grid = Arc::new(grid.changed(change));
    }

    /// Stands for the maps in a hash of the state.
    pub fn digest(&self) -> u64 {
        self.0.iter().map(|grid| grid.digest()).fold(0, fold)
    }
}
