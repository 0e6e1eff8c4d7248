//! What a child inherits: traits that drift, and perhaps a mutation of its genome.

use super::context::Context;
use super::random::*;
use crate::common::wgsl::select;
use crate::model::layout::{MAX_TAG, Occupancy, Traits};
use crate::model::rates::*;

/// Whether two draws fall under 64-bit odds, which keeps one in a billion accurate.
#[inline(always)]
pub fn happens(cx: &Context, odds: [u32; 4], purpose: u32, position: u32) -> bool {
    let high = cx.draw(purpose, position);
    if high != odds[0] {
        return high < odds[0];
    }
    cx.draw(purpose + 1, position) < odds[1]
}

/// `value` moved by `step` in the direction that the top bit of a draw gives, within `0..=limit`.
#[inline(always)]
pub fn nudge(value: u32, step: u32, limit: u32, draw: u32) -> u32 {
    select(value - step.min(value), (value + step).min(limit), draw >> 31 != 0)
}

#[inline(always)]
fn drift(cx: &Context, which: u32, value: u32, position: u32) -> u32 {
    let odds @ [_, _, largest_step, limit] = cx.rates.drift[which as usize];
    let purpose = FOR_DRIFT + 3 * which;
    if !happens(cx, odds, purpose, position) {
        return value;
    }
    let draw = cx.draw(purpose + 2, position);
    let step = 1 + below(largest_step, draw);
    if which >= DRIFT_KEY {
        return select(value.wrapping_sub(step), value + step, draw >> 31 != 0) & MAX_TAG;
    }
    nudge(value, step, limit, draw)
}

/// The occupancy and traits of a child born at `position`.
#[inline(always)]
pub fn inherit(
    cx: &Context,
    parent: Occupancy,
    traits: Traits,
    position: u32,
) -> (Occupancy, Traits) {
    let traits = traits
        .with_diet(drift(cx, DRIFT_DIET, traits.diet(), position))
        .with_armour(drift(cx, DRIFT_ARMOUR, traits.armour(), position))
        .with_optimum(drift(cx, DRIFT_OPTIMUM, traits.optimum(), position))
        .with_key(drift(cx, DRIFT_KEY, traits.key(), position));
    (parent.with_tag(drift(cx, DRIFT_TAG, parent.tag(), position)), traits)
}

/// The odds are running totals, so the last covers every kind of mutation.
#[inline(always)]
pub fn mutates(cx: &Context, position: u32) -> bool {
    happens(cx, cx.rates.mutation[MUTATIONS as usize - 1], FOR_MUTATION, position)
}
