//! Edits and stirring over the rows of a stencil.

use rayon::prelude::*;

use super::CpuStepper;
use super::rows::least_rows;
use crate::model::declared::kernel::Plane;
use crate::model::planes::{Band, Planes};
use crate::model::rules::edit::{Edit, acts_on, edit_position};
use crate::model::rules::stencil::{Bounds, Stencil};
use crate::model::rules::stir::{mirror, tosses};
use crate::model::rules::tally::Tallies;
use crate::model::world::World;

/// Each row of the rectangle, with its offset into it.
fn rows_within<'a>(
    planes: &'a mut Planes,
    world: &World,
    bounds: Bounds,
) -> impl IndexedParallelIterator<Item = (u32, Band<'a>)> + use<'a> {
    let mut rest = planes.whole();
    rest.take_front(world.index_at([0, bounds.top]));
    let rows = rest.take_front(world.index_at([0, bounds.height])).divided(world.pitch as usize);
    (0..bounds.height).into_par_iter().zip(rows).with_min_len(least_rows(world))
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
        mask.par_chunks_mut(width.div_ceil(32).max(1) as usize)
            .enumerate()
            .with_min_len(least_rows(&self.cx.world))
            .for_each(|(y, words)| {
                let row = &self.planes.occupancy[self.cx.world.index_at([left, top + y as u32])..];
                for (word, cells) in words.iter_mut().zip(row[..width as usize].chunks(32)) {
                    *word &= cells
                        .iter()
                        .rfold(0, |bits, &cell| bits << 1 | u32::from(acts_on(edit, cell)));
                }
            });
        mask
    }

    pub fn stir(&mut self, key: [u32; 4]) {
        let Self { cx, planes, stencil, .. } = self;
        let stirred = planes.state_planes();
        let rows = rows_within(planes, &cx.world, stencil.bounds).map(|(_, row)| Some(row));
        stir_rows((&cx.world, stencil, key), stirred, rows.collect());
    }
}

/// One round of stirring in these planes. `rows` has a place for each row of the stencil. Those that
/// it holds are stirred, and it must hold their mirror rows too.
pub fn stir_rows(
    (world, stencil, key): (&World, &Stencil, [u32; 4]),
    stirred: impl Iterator<Item = Plane> + Clone + Sync,
    mut rows: Vec<Option<Band<'_>>>,
) {
    let bounds @ Bounds { left, top, width, .. } = stencil.bounds;
    // The pairs of a row and its mirror row, each as a position and two columns.
    let pairs = |y: u32, mirror_y: u32| {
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

    let mut row_pairs = Vec::new();
    for y in 0..bounds.height {
        let mirror_y = mirror(key, 1, y, &bounds);
        if let Some(row) = rows[y as usize].take() {
            row_pairs.push(([y, mirror_y], row, rows[mirror_y as usize].take()));
        }
    }
    let row_pairs = row_pairs.into_par_iter().with_min_len(least_rows(world) / 2);
    row_pairs.for_each(|([y, mirror_y], mut row, mut mirror_row)| {
        // The columns whose cells swap, and those whose ground does. Each pair is written, and
        // kept only if it swaps, since no branch on a coin could be predicted.
        let mut swaps = [(); 2].map(|()| (vec![(0, 0); width as usize], 0));
        let opposite = &mirror_row.as_ref().unwrap_or(&row).occupancy;
        for (position, here, there) in pairs(y, mirror_y) {
            let coins = tosses(key, position, row.occupancy[here], opposite[there]);
            for ((columns, count), coin) in swaps.iter_mut().zip(coins) {
                columns[*count] = (here, there);
                *count += usize::from(coin & (y != mirror_y || here < there));
            }
        }
        for plane in stirred.clone() {
            let (columns, count) =
                &swaps[usize::from(matches!(plane, Plane::Ground | Plane::Fields(_)))];
            let (words, columns) = (row.plane_mut(plane), columns[..*count].iter());
            match mirror_row.as_mut().map(|row| row.plane_mut(plane)) {
                Some(opposite) => columns.for_each(|&(here, there)| {
                    std::mem::swap(&mut words[here], &mut opposite[there]);
                }),
                None => columns.for_each(|&(here, there)| words.swap(here, there)),
            }
        }
    });
}
