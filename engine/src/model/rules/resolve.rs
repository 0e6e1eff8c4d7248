//! The second pass: each position picks one of the neighbours that aim at it.

use super::context::Context;
use super::directions::{opposite, pick_direction};
use super::random::FOR_CONTEST;
use crate::common::wgsl::select;
use crate::model::layout::{AIM_BITS, AIMED, ATTACK, Intent};

/// Whether the intent of the neighbour in `direction` aims back at this position.
#[inline(always)]
fn aims_here(intent: u8, direction: u32) -> bool {
    intent & AIM_BITS as u8 == Intent(AIMED).with_direction(opposite(direction)).0 as u8
}

/// How many neighbours aim here, and the claim (the winning intent) if there is at most one.
#[inline(always)]
pub fn contenders(ring: impl Fn(usize) -> u8) -> (u8, u8) {
    let (mut count, mut claim) = (0, 0);
    for direction in 0..8 {
        let intent = ring(direction);
        let aims = aims_here(intent, direction as u32);
        count += u8::from(aims);
        claim |= select(0, intent, aims);
    }
    (count, claim)
}

/// The winning intent at a position that several neighbours aim at. Attacks outrank gifts, and
/// otherwise all are equally likely.
#[inline(always)]
pub fn contest(cx: &Context, ring: impl Fn(usize) -> u8, position: u32) -> u8 {
    let (mut aiming, mut attacking) = (0, 0);
    for direction in 0..8 {
        let intent = ring(direction as usize);
        aiming |= u32::from(aims_here(intent, direction)) << direction;
        attacking |= u32::from(Intent(intent.into()).action() == ATTACK) << direction;
    }
    let options = select(aiming, aiming & attacking, aiming & attacking != 0);
    ring(pick_direction(options, cx.draw(FOR_CONTEST, position)) as usize)
}
