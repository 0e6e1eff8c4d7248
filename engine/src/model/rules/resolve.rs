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

/// The directions of the neighbours that aim here, and the claim (the winning intent) if there is at
/// most one.
#[inline(always)]
pub fn contenders(ring: impl Fn(usize) -> u8) -> (u8, u8) {
    let (mut aiming, mut claim) = (0, 0);
    for direction in 0..8 {
        let intent = ring(direction);
        let aims = aims_here(intent, direction as u32);
        aiming |= select(0, 1 << direction, aims);
        claim = select(claim, intent, aims);
    }
    (aiming, claim)
}

/// The contenders that may win, since attacks outrank gifts.
#[inline(always)]
pub fn finalists(aiming: u8, ring: impl Fn(usize) -> u8) -> u8 {
    let mut attacking = 0;
    for direction in 0..8 {
        let attacks = Intent(ring(direction).into()).action() == ATTACK;
        attacking |= select(0, 1 << direction, attacks);
    }
    select(aiming, aiming & attacking, aiming & attacking != 0)
}

/// The direction of the winner. All finalists are equally likely.
#[inline(always)]
pub fn contest(cx: &Context, finalists: u8, position: u32) -> u32 {
    pick_direction(finalists.into(), cx.draw(FOR_CONTEST, position))
}
