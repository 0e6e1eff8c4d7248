//! What a child inherits: traits that drift, and perhaps a mutation of its genome.

use super::context::Context;
use super::random::*;
pub(super) use crate::model::biology::compiled::step_within;
use crate::model::biology::compiled::{drift_around, drift_within};
use crate::model::layout::{MAX_TAG, Occupancy, Traits};
use crate::model::rates::*;

/// Whether an event happens, whose 64-bit probability is the first two words of `rate`. That keeps
/// even one in a billion accurate.
#[inline(always)]
pub fn happens(cx: &Context, rate: [u32; 4], purpose: u32, position: u32) -> bool {
    let high = cx.draw(purpose, position);
    if high != rate[0] {
        return high < rate[0];
    }
    cx.draw(purpose + 1, position) < rate[1]
}

/// The first of the three draws for a drifting trait.
#[inline(always)]
fn drift_purpose(which: u32) -> u32 {
    FOR_DRIFT + 3 * which
}

/// A child's value of one drifting trait.
#[inline(always)]
fn drift(cx: &Context, which: u32, value: u32, position: u32) -> u32 {
    let rate @ [_, _, largest_step, limit] = cx.heredity.drift[which as usize];
    let purpose = drift_purpose(which);
    if !happens(cx, rate, purpose, position) {
        return value;
    }
    let draw = cx.draw(purpose + 2, position);
    if which >= DRIFT_KEY {
        return drift_around(value, largest_step, MAX_TAG, draw);
    }
    drift_within(value, largest_step, limit, draw)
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

/// Whether the child born at `position` has a genome mutation. The probabilities are cumulative, so
/// the last covers every kind.
#[inline(always)]
pub fn mutates(cx: &Context, position: u32) -> bool {
    happens(cx, cx.heredity.mutation[MUTATIONS as usize - 1], FOR_MUTATION, position)
}

/// Unless this holds, the child born at `position` is just like its parent. It has no branch.
#[inline(always)]
pub fn may_differ(cx: &Context, position: u32) -> bool {
    let may_happen = |rate: [u32; 4], purpose| cx.draw(purpose, position) <= rate[0];
    let mut any = may_happen(cx.heredity.mutation[MUTATIONS as usize - 1], FOR_MUTATION);
    for which in 0..DRIFTS {
        any |= may_happen(cx.heredity.drift[which as usize], drift_purpose(which));
    }
    any
}
