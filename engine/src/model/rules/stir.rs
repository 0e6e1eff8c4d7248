//! One round of stirring: the stencil is mirrored through a random point, and each position swaps
//! with its mirror position on the toss of a coin.
//!
//! Two neighbours stay together only while their coins agree, so each round halves what is left of
//! any pattern. Cells and ground toss separately, or a cell would keep the ground that it has
//! grazed.

use super::edit::WordsMut;
use super::random::keyed_draw;
use super::stencil::Bounds;

/// The mirror image of a column or row of the rectangle.
#[inline(always)]
pub fn mirror(key: [u32; 4], axis: u32, line: u32, bounds: &Bounds) -> u32 {
    let side = [bounds.width, bounds.height][axis as usize];
    let pivot = keyed_draw(key, 0, axis) % side;
    if line <= pivot { pivot - line } else { pivot + side - line }
}

/// Swaps two positions or not, at random. `position` is the lower of their numbers. Nothing moves
/// if either is a wall.
#[inline(always)]
pub fn stir_pair(key: [u32; 4], position: u32, here: WordsMut<'_>, there: WordsMut<'_>) {
    if here.0.wall() | there.0.wall() != 0 {
        return;
    }
    let coins = keyed_draw(key, 1, position);
    if coins & 1 != 0 {
        std::mem::swap(here.0, there.0);
        std::mem::swap(here.1, there.1);
        std::mem::swap(here.2, there.2);
    }
    if coins & 2 != 0 {
        std::mem::swap(here.3, there.3);
    }
}
