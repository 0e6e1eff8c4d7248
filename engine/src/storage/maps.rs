//! Reading the environment maps in a snapshot.

use std::io::Read;
use std::sync::Arc;

use super::container::{Reader, Section};
use super::migration::has_headings;
use crate::common::error::{Result, ensure_valid};
use crate::model::layout::FIRST_PATCH;
use crate::model::maps::{Grid, Map, Maps};
use crate::model::world::World;

impl<R: Read> Reader<R> {
    pub fn maps(&mut self, world: &World) -> Result<Maps> {
        let maps = match has_headings(self.format) {
            true => {
                Maps([self.grid(world)?, self.grid(world)?, self.grid(world)?, self.grid(world)?])
            }
            false => self.maps_from_1(world.map_size())?,
        };
        let in_range = |(map, grid): (Map, &Arc<Grid>)| {
            grid.values()
                .all(|seasons| seasons.summer().max(seasons.winter()) <= map.max_sublevel())
        };
        ensure_valid(Map::ALL.into_iter().zip(&maps.0).all(in_range), "the maps").map(|()| maps)
    }

    fn grid(&mut self, world: &World) -> Result<Arc<Grid>> {
        let count = world.map_size().area() as usize;
        self.expect(Section::MapBlocks, count)?;
        let blocks = self.records::<u32>(count)?;
        let patch_numbers = || blocks.iter().filter_map(|word| word.checked_sub(FIRST_PATCH));
        let count = patch_numbers().count();
        ensure_valid(patch_numbers().eq(0..count as u32), "the maps")?;
        self.expect(Section::MapPatches, count)?;
        Ok(Arc::new(Grid::of_parts(world.map_size(), blocks, self.records(count)?)))
    }
}
