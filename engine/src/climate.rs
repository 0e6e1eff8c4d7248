//! The environment maps. They are small, so the host keeps them and paints them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Size;
use crate::layout::{FULL_LEVEL, MAP_BLOCK, Weather};
use crate::pattern::{Field, Pattern, TOP, Terrain};
use crate::rates::DEGREE;
use crate::region::Region;
use crate::rules::random::fold;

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
    /// The levels at the bottom and the top of the pattern. Without one, the first is used.
    pub levels: [u32; 2],
    pub pattern: Option<Pattern>,
    /// The heights of the pattern that count as its bottom and top.
    pub band: [u32; 2],
    pub region: Region,
}

pub(crate) struct Climate {
    /// Kept until the maps change.
    digest: Option<u64>,
    /// The [`Weather`] of each block at midsummer and at midwinter.
    texels: Vec<[u32; 2]>,
}

impl Climate {
    /// Full light at room temperature, with no nutrient supply and no antibiotic.
    pub fn new(size: Size) -> Self {
        let mild =
            Weather(0).with_light(FULL_LEVEL).with_temperature(ROOM_TEMPERATURE * DEGREE as u32);
        Self::of(vec![[mild.0; 2]; size.in_blocks(MAP_BLOCK).area() as usize])
    }

    pub fn of(texels: Vec<[u32; 2]>) -> Self {
        Self { digest: None, texels }
    }

    pub fn texels(&self) -> &[[u32; 2]] {
        &self.texels
    }

    /// A block is painted if the region holds its middle.
    pub fn paint(&mut self, paint: &Paint, terrain: Terrain<'_>) {
        self.digest = None;
        let size = terrain.size;
        let footprint = paint.region.footprint(terrain);
        let field = paint.pattern.clone().map(|pattern| Field::new(pattern, terrain));
        let with = match paint.map {
            Map::Light => Weather::with_light,
            Map::Temperature => Weather::with_temperature,
            Map::Supply => Weather::with_supply,
            Map::Antibiotic => Weather::with_dose,
        };
        let width = size.in_blocks(MAP_BLOCK).width();
        let middle = |block: u32, side: u32| (block * MAP_BLOCK + MAP_BLOCK / 2).min(side - 1);
        self.texels.par_iter_mut().enumerate().for_each(|(nth, texel)| {
            let at = [
                middle(nth as u32 % width, size.width()),
                middle(nth as u32 / width, size.height()),
            ];
            if !footprint.contains(at) {
                return;
            }
            let [bottom, top] = paint.band;
            let height = field.as_ref().map_or(0, |field| field.at(at)).saturating_sub(bottom);
            let height = (height * TOP / (top - bottom).max(1)).min(TOP);
            let level =
                (paint.levels[0] * (TOP - height) + paint.levels[1] * height + TOP / 2) / TOP;
            for (season, _) in texel.iter_mut().zip(paint.seasons).filter(|(_, painted)| *painted) {
                *season = with(Weather(*season), level).0;
            }
        });
    }

    /// Stands for the maps in a hash of the state.
    pub fn digest(&mut self) -> u64 {
        let absorb = |hash, weather: Weather| {
            let maps = [weather.light(), weather.temperature(), weather.supply(), weather.dose()];
            fold(hash, maps.into_iter().fold(0, |all, level| all << 16 | u64::from(level)))
        };
        let seasons = self.texels.as_flattened().iter().map(|&word| Weather(word));
        *self.digest.get_or_insert_with(|| seasons.fold(0, absorb))
    }
}
