//! Edits and stirring over the rows of a stencil.

use rayon::prelude::*;

use super::CpuStepper;
use crate::model::planes::{Band, Planes};
use crate::model::rules::edit::{Edit, acts_on, edit_position};
use crate::model::rules::stencil::Bounds;
use crate::model::rules::stir::{mirror, stir_pair};
use crate::model::rules::tally::Tallies;
use crate::model::world::World;

/// Each row of the rectangle, with its offset into it.
fn rows_within<'a>(
    planes: &'a mut Planes,
    world: &World,
    bounds: Bounds,
) -> impl IndexedParallelIterator<Item = (u32, Band<'a>)> + use<'a> {
    let rows = planes.bands(world.pitch as usize).skip(bounds.top as usize);
    (0..bounds.height).into_par_iter().zip(rows)
}

impl CpuStepper {
    pub fn edit(&mut self, edit: &Edit) {
        let Self { cx, planes, stencil, .. } = self;
        let Bounds { left, top, width, .. } = stencil.bounds;
        let edited = rows_within(planes, &cx.world, stencil.bounds).map(|(y, mut row)| {
            let mut tallies = Tallies::default();
            for x in (0..width).filter(|&x| stencil.covers([x, y])) {
                let position = cx.world.position_at([left + x, top + y]);
                edit_position(edit, position, row.words((left + x) as usize), &mut tallies);
            }
            tallies
        });
        self.tallies = self.tallies.plus(edited.reduce(Tallies::default, Tallies::plus));
    }

    pub fn narrow_mask(&mut self, edit: &Edit) -> Vec<u32> {
        let Bounds { left, top, width, .. } = self.stencil.bounds;
        let mut mask = self.stencil.mask.clone();
        mask.par_chunks_mut(width.div_ceil(32).max(1) as usize).enumerate().for_each(
            |(y, words)| {
                let row = &self.planes.occupancy[self.cx.world.index_at([left, top + y as u32])..];
                for (word, cells) in words.iter_mut().zip(row[..width as usize].chunks(32)) {
                    *word &= cells
                        .iter()
                        .rfold(0, |bits, &cell| bits << 1 | u32::from(acts_on(edit, cell)));
                }
            },
        );
        mask
    }

    pub fn stir(&mut self, key: [u32; 4]) {
        let Self { cx, planes, stencil, .. } = self;
        let bounds @ Bounds { left, top, width, .. } = stencil.bounds;
        // The pairs of a row and its mirror row, each as a position and two columns.
        let pairs = |y: u32, mirror_y: u32| {
            let (stencil, world) = (&*stencil, &cx.world);
            let mirrored = (0..width).map(move |x| (x, mirror(key, 0, x, &bounds)));
            mirrored
                .filter(move |&(x, mirror_x)| {
                    stencil.covers([x, y]) && stencil.covers([mirror_x, mirror_y])
                })
                .map(move |(x, mirror_x)| {
                    (
                        world.position_at([left + x, top + y]),
                        (left + x) as usize,
                        (left + mirror_x) as usize,
                    )
                })
        };

        let mut rows: Vec<_> =
            rows_within(planes, &cx.world, bounds).map(|(_, row)| Some(row)).collect();
        let mut row_pairs = Vec::new();
        for y in 0..bounds.height {
            let mirror_y = mirror(key, 1, y, &bounds);
            if let Some(row) = rows[y as usize].take() {
                row_pairs.push(([y, mirror_y], row, rows[mirror_y as usize].take()));
            }
        }
        let row_pairs = row_pairs.into_par_iter().with_min_len(1 + 4096 / cx.world.width as usize);
        row_pairs.for_each(|([y, mirror_y], mut row, mut mirror_row)| {
            for (position, here, there) in pairs(y, mirror_y) {
                match &mut mirror_row {
                    Some(mirror_row) => {
                        stir_pair(key, position, row.words(here), mirror_row.words(there))
                    }
                    None if here < there => {
                        let (mut before, mut after) = row.split_at(there);
                        stir_pair(key, position, before.words(here), after.words(0));
                    }
                    None => {}
                }
            }
        });
    }
}
