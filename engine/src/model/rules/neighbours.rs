//! Classifies a cell's eight neighbours as space, kin, strangers or prey, from their surfaces. A
//! surface is the top byte of an occupancy word: alive, wall and tag. A ring is the eight surfaces
//! round a cell, by direction.

use crate::common::wgsl::select;
use crate::model::layout::{MAX_TAG, SURFACE_ALIVE, SURFACE_WALL};

/// What is around a cell, as masks with a bit for each direction.
#[derive(Clone, Copy, Default)]
pub struct Neighbourhood {
    pub space: u32,
    pub cells: u32,
    /// Cells with the same tag as this one.
    pub kin: u32,
    /// Cells whose tag is within reach of this one's key, kin or not.
    pub prey: u32,
}

/// The ring, with a wall in each diagonal direction that lies between two walls. So even a thin
/// diagonal line holds cells in. `wall` is the surface bit that marks a wall.
#[inline(always)]
pub fn block_diagonals(ring: impl Fn(usize) -> u8, wall: u8) -> impl Fn(usize) -> u8 {
    #[inline(always)]
    move |direction| {
        let beside = ring((direction + 7) % 8) & ring((direction + 1) % 8);
        select(ring(direction), wall, (direction % 2 == 1) & (beside & wall != 0))
    }
}

/// The masks of space, cells, kin and prey, as in [`Neighbourhood`], around a living cell's
/// surface. They are bytes, so that one vector holds many cells.
#[inline(always)]
pub fn classify_neighbours(
    ring: impl Fn(usize) -> u8,
    surface: u8,
    key: u8,
    reach: u8,
) -> (u8, u8, u8, u8) {
    const TAG: u8 = MAX_TAG as u8;
    let mut masks = (0, 0, 0, 0);
    for direction in 0..8 {
        let seen = ring(direction);
        let space = seen & (SURFACE_ALIVE | SURFACE_WALL) as u8 == 0;
        let alive = seen & SURFACE_ALIVE as u8 != 0;
        let prey = seen.wrapping_add(reach).wrapping_sub(key) & TAG <= 2 * reach;
        let bit = |holds: bool| select(0, 1 << direction, holds);
        masks.0 |= bit(space);
        masks.1 |= bit(alive);
        masks.2 |= bit(seen == surface);
        masks.3 |= bit(prey);
    }
    (masks.0, masks.1, masks.2, masks.3 & masks.1)
}
