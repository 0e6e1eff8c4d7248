//! Setting a whole plane from an array.
//!
//! Cells and walls are edits under a mask, and maps are on the host. For any other quantity the
//! host reads a band of its plane, changes it and writes it back.

use std::ops::Range;

use rayon::prelude::*;

use super::Simulation;
use super::state::CHUNK_POSITIONS;
use crate::common::error::{Error, Result};
use crate::model::command::Operation;
use crate::model::declared::kernel::Plane;
use crate::model::plane_update::PlaneUpdate;
use crate::model::planes::Planes;
use crate::model::quantities::WALL;
use crate::model::quantity::{Quantity, Source};
use crate::model::rates::CERTAIN;
use crate::model::rules::edit::{AMONG_ALL, AMONG_SPACE, Edit};
use crate::model::rules::stencil::{Bounds, Stencil};
use crate::model::rules::tally::Tallies;

/// The levels of some rows of an update. There is none where it skips a position, or outside its
/// region, whose stencil this is.
fn levels_in(update: &PlaneUpdate, stencil: &Stencil, rows: Range<u32>) -> Vec<Option<u32>> {
    let width = stencil.bounds.width as usize;
    let mut levels: Vec<_> =
        update.read(rows.start as usize * width..rows.end as usize * width).collect();
    if stencil.bounds.masked != 0 {
        levels.par_chunks_mut(width).zip(rows).for_each(|(row, y)| {
            let outside = (0..).zip(row).filter(|&(x, _)| !stencil.covers([x, y]));
            outside.for_each(|(_, level)| *level = None);
        });
    }
    levels
}

impl Simulation {
    pub(super) async fn set_plane(&mut self, update: &PlaneUpdate, key: [u32; 4]) -> Result<()> {
        let quantity = self.scenario.quantities().find(|own| own.key == update.quantity.as_str());
        let quantity = quantity.ok_or_else(|| Error::input("the world has no such plane"))?;
        let stencil = self.scenario.stencil(&update.region);
        let operations = match (&update.inoculum, quantity.source) {
            (Some(inoculum), _) => [
                (Operation::Kill, AMONG_ALL),
                (Operation::Inoculate(inoculum.clone()), AMONG_SPACE),
            ],
            _ if quantity.key == WALL.key => {
                [(Operation::Erase, AMONG_ALL), (Operation::Wall, AMONG_ALL)]
            }
            (_, Source::Map(map)) => {
                let Bounds { left, top, width, height, .. } = stencil.bounds;
                let levels = levels_in(update, &stencil, 0..height);
                let level_at = |[x, y]: [u32; 2]| {
                    let [x, y] = [x.wrapping_sub(left), y.wrapping_sub(top)];
                    (x < width && y < height).then(|| levels[(y * width + x) as usize])?
                };
                let winter = self.winter();
                self.maps.set((map, self.world.size()), (update.seasons, winter), level_at);
                return self.stepper.set_map(&self.maps, map).await;
            }
            _ => return self.set_levels(&quantity, update, &stencil).await,
        };
        let masks = self.masks_by_level(update, &stencil);
        for ((operation, among), mask) in operations.into_iter().zip(masks) {
            let edit = Edit { key, chance: CERTAIN, among, ..operation.edit(Default::default()) };
            let mut stencil = Stencil { bounds: Bounds { masked: 1, ..stencil.bounds }, mask };
            self.stepper.set_stencil(&stencil).await?;
            stencil.mask = self.stepper.narrow_mask(&edit).await?;
            // Even with no position to act on, an inoculation would add to the tree of life.
            if stencil.mask.iter().any(|&word| word != 0) {
                self.edit(&operation, &edit, &stencil).await?;
            }
        }
        Ok(())
    }

    /// Cuts some rows into bands that are small enough to copy.
    pub(super) fn bands(&self, rows: Range<u32>) -> impl Iterator<Item = Range<u32>> + use<> {
        let (most, end) = (CHUNK_POSITIONS.div_ceil(self.world.pitch as usize), rows.end);
        rows.step_by(most).map(move |first| first..end.min(first + most as u32))
    }

    /// A copy of a range of these planes. Its other planes are empty.
    pub(super) async fn read_planes(
        &mut self,
        wanted: &[Plane],
        indices: Range<usize>,
    ) -> Result<Planes> {
        let mut planes = Planes::new(0, self.scenario.declarations.plane_layout());
        self.stepper.read_planes_into(wanted, indices, &mut planes).await.map(|()| planes)
    }

    /// A stencil's mask of the positions that an update sets to 0, and one of those that it sets to 1.
    fn masks_by_level(&self, update: &PlaneUpdate, stencil: &Stencil) -> [Vec<u32>; 2] {
        let mut masks = [Vec::new(), Vec::new()];
        for rows in self.bands(0..stencil.bounds.height) {
            let levels = levels_in(update, stencil, rows);
            for (wanted, mask) in (0..).zip(&mut masks) {
                let rows = levels.chunks(stencil.bounds.width as usize);
                mask.extend(rows.flat_map(|row| row.chunks(32)).map(|levels| {
                    levels.iter().rfold(0, |bits, &own| bits << 1 | u32::from(own == Some(wanted)))
                }));
            }
        }
        masks
    }

    async fn set_levels(
        &mut self,
        quantity: &Quantity,
        update: &PlaneUpdate,
        stencil: &Stencil,
    ) -> Result<()> {
        let (Bounds { left, top, width, height, .. }, world) = (stencil.bounds, self.world);
        let (bits, mut tallies) = (quantity.source.bits(), Tallies::default());
        let mut wanted = quantity.planes();
        wanted.extend((!quantity.needs_cell()).then_some(Plane::Occupancy));
        for rows in self.bands(0..height) {
            let levels = levels_in(update, stencil, rows.clone());
            let indices = world.indices_of(top + rows.start..top + rows.end);
            let mut planes = self.read_planes(&wanted, indices).await?;
            for (y, row) in (0..).zip(levels.chunks(width as usize)) {
                for (offset, level) in (world.index_at([left, y])..).zip(row) {
                    let here = planes.occupancy[offset];
                    let exists =
                        if quantity.needs_cell() { here.alive() != 0 } else { here.wall() == 0 };
                    let (Some(new), true) = (*level, exists) else { continue };
                    tallies.count_change(bits.read(&planes, offset), new);
                    bits.write(&mut planes, offset, new);
                }
            }
            if bits.0.iter().all(|part| part.plane != Plane::Occupancy) {
                planes.occupancy.clear();
            }
            self.stepper.write_positions(world.index_at([0, top + rows.start]), &planes).await?;
        }
        if self.scenario.declarations.is_energy(quantity) {
            self.totals.add(&tallies);
        }
        Ok(())
    }
}
