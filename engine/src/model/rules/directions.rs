//! The eight directions: 0 is east, and they go clockwise, so odd ones are diagonal.

use super::random::random_below;
use crate::common::wgsl::{constants, select};
use crate::model::world::World;

constants! { constants_wgsl:
    /// The offset along x of each direction, plus one, a nibble each.
    OFFSETS_X = 0x2100_0122;
    OFFSETS_Y = 0x0001_2221;
}

#[inline(always)]
pub fn opposite(direction: u32) -> u32 {
    direction ^ 4
}

/// Which column and row of a 3×3 neighbourhood a direction leads to.
#[inline(always)]
pub const fn offsets(direction: u32) -> [u32; 2] {
    [(OFFSETS_X >> (4 * direction)) & 3, (OFFSETS_Y >> (4 * direction)) & 3]
}

/// The coordinate before, at or after `at` (for `step` 0, 1 or 2) on a wrapped side.
#[inline(always)]
pub fn wrapped_step(at: u32, step: u32, side: u32) -> u32 {
    let next = (at + step).wrapping_sub(1);
    select(select(0, side - 1, step == 0), next, next < side)
}

/// Always wraps: in a walled world nothing aims across the edge.
#[inline(always)]
pub fn neighbour(world: &World, [x, y]: [u32; 2], direction: u32) -> [u32; 2] {
    let [step_x, step_y] = offsets(direction);
    [wrapped_step(x, step_x, world.width), wrapped_step(y, step_y, world.height)]
}

/// One of the directions in a non-empty mask, each as likely as the next.
#[inline(always)]
pub fn pick_direction(options: u32, draw: u32) -> u32 {
    // Spread each bit into its own nibble. One multiplication then gives every running total.
    let mut spread = (options | (options << 12)) & 0x000f_000f;
    spread = (spread | (spread << 6)) & 0x0303_0303;
    spread = (spread | (spread << 3)) & 0x1111_1111;
    let totals = spread.wrapping_mul(0x1111_1111);
    let nth = random_below(totals >> 28, draw);
    let passed = (totals + (7 - nth) * 0x1111_1111) & 0x8888_8888;
    8 - ((passed >> 3).wrapping_mul(0x1111_1111) >> 28)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pick_is_even_over_every_mask() {
        for options in 1..=255_u32 {
            let mut times = [0_u32; 8];
            (0..1 << 16).for_each(|draw| times[pick_direction(options, draw) as usize] += 1);
            for (direction, times) in times.into_iter().enumerate() {
                let fair = (options >> direction & 1) * (1 << 16) / options.count_ones();
                assert!(times.abs_diff(fair) <= u32::from(fair > 0), "{options:08b}");
            }
        }
    }
}
