//! Reading the positions of a rectangle.

use std::ops::Range;

use super::Simulation;
use crate::common::error::{Error, Result};
use crate::model::genome::Genome;
use crate::model::site::Site;

impl Simulation {
    pub(super) fn check_rectangle(&self, columns: &Range<u32>, rows: &Range<u32>) -> Result<()> {
        let size = self.world.size();
        if columns.end > size.width() || rows.end > size.height() {
            return Err(Error::input(format!(
                "columns {columns:?} and rows {rows:?} leave the {size} world"
            )));
        }
        Ok(())
    }

    /// Everything in a rectangle of the world, row by row. It copies whole rows and the species
    /// that live there to the host, so it is meant for small parts of large worlds.
    pub async fn sites(&mut self, columns: Range<u32>, rows: Range<u32>) -> Result<Vec<Site>> {
        let world = self.world;
        self.check_rectangle(&columns, &rows)?;
        if columns.is_empty() || rows.is_empty() {
            return Ok(Vec::new());
        }
        let indices = world.index_at([0, rows.start])..world.index_at([0, rows.end]);
        let planes = self.stepper.read_positions(indices).await?;
        let offsets = (0..rows.len() as u32)
            .flat_map(|y| columns.clone().map(move |x| world.index_at([x, y])));
        let slots = offsets.clone().map(|offset| planes.slot(offset) + 1);
        let (species, origins) = self.stepper.read_slots(0..slots.max().unwrap_or(0)).await?;
        let readers = self.scenario.declarations.readers();
        Ok(offsets
            .map(|offset| {
                Site::unpack((&planes, offset), &readers, |slot| {
                    (Genome::of(&species[slot], &self.scenario.declarations), origins[slot].id())
                })
            })
            .collect())
    }
}
