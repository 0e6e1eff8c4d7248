//! The weather along a row.

use crate::model::climate::{Block, Climate, Map, Patch};
use crate::model::layout::{MAP_BLOCK, Seasons, Weather};
use crate::model::rules::Context;
use crate::model::rules::weather::map_level;

const SIDE: usize = MAP_BLOCK as usize;

/// Some of the maps at each position of a row. Even blocks are redone only for a new row of blocks.
pub struct WeatherRow<'a> {
    climate: &'a Climate,
    maps: &'static [Map],
    winter: u32,
    dither: u32,
    row: Vec<[Weather; SIDE]>,
    /// The words of the even blocks, before they are spread over the row.
    even: Vec<u32>,
    block_row: Option<u32>,
    /// Those of that row of blocks, each with its column and its map's shift in a word.
    patches: Vec<(usize, u32, &'a Patch)>,
}

impl<'a> WeatherRow<'a> {
    pub fn new(cx: &Context, climate: &'a Climate, maps: &'static [Map]) -> Self {
        let blocks = cx.world.map_size().width() as usize;
        Self {
            climate,
            maps,
            winter: cx.tick.winter,
            dither: cx.tick.map_dither,
            row: vec![[Weather(0); SIDE]; blocks],
            even: vec![0; blocks],
            block_row: None,
            patches: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn at(&mut self, y: u32) -> &[Weather] {
        let (winter, dither) = (self.winter, self.dither);
        let level = |seasons: Seasons| map_level(seasons, winter, dither);
        if self.block_row.replace(y / MAP_BLOCK) != Some(y / MAP_BLOCK) {
            self.even.fill(0);
            self.patches.clear();
            for &map in self.maps {
                let (grid, shift) = (&self.climate.0[map as usize], 8 * map as u32);
                for (x, (even, block)) in
                    self.even.iter_mut().zip(grid.row(y / MAP_BLOCK)).enumerate()
                {
                    match block {
                        Block::Even(seasons) => *even |= level(seasons) << shift,
                        Block::Varied(patch) => self.patches.push((x, shift, patch)),
                    }
                }
            }
            self.row.iter_mut().zip(&self.even).for_each(|(row, &even)| *row = [Weather(even); _]);
        }
        for &(x, shift, patch) in &self.patches {
            let (line, old) = (patch.as_chunks::<SIDE>().0[y as usize % SIDE], self.row[x]);
            let with_level = |nth: usize| old[nth].0 & !(255 << shift) | level(line[nth]) << shift;
            self.row[x] = std::array::from_fn(|nth| Weather(with_level(nth)));
        }
        self.row.as_flattened()
    }
}
