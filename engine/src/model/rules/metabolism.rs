//! What a cell takes in from the light and the ground, and what it pays.

use super::random::{GOLDEN, round_fine};
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::{FINE_BITS, Rates, VIGOUR_SHIFT};

/// A cell and the ground under it.
#[derive(Clone, Copy)]
pub struct Resident {
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub traits: Traits,
    pub ground: Ground,
    pub physiology: Physiology,
}

/// A fine intake, for a rate that is given for one point each of skill and growth.
#[inline(always)]
fn by_vigour(rates: &Rates, vigour: u32, rate: u32) -> u32 {
    (vigour * rate + (rates.dither[1] >> (FINE_BITS - VIGOUR_SHIFT))) >> VIGOUR_SHIFT
}

/// The fine amount that a resting cell takes from the light.
#[inline(always)]
pub(super) fn photosynthesis(rates: &Rates, cell: Resident, weather: Weather) -> u32 {
    let vigour = GROUND_DIET.saturating_sub(cell.traits.diet()) * cell.physiology.growth();
    by_vigour(rates, vigour, (rates.light * weather.light() + (rates.dither[0] >> 8)) >> 8)
}

/// A feeding cell catches a mouthful with Monod's probability, which needs no division.
#[inline(always)]
pub(super) fn mouthful(rates: &Rates, cell: Resident, draw: u32) -> u32 {
    let pull = cell.ground.nutrient() * cell.physiology.affinity();
    let total = pull + rates.half_saturation;
    // The product has room for 11 bits of the draw, and the tick supplies 11 more below them.
    let beneath = ((rates.dither[2] >> 5) * total) >> 11;
    let caught = ((draw.wrapping_mul(GOLDEN) >> 21) * total + beneath) >> 11 < pull;
    let skill = cell.traits.diet().min(HUNTER_DIET.saturating_sub(cell.traits.diet()));
    let size = round_fine(by_vigour(rates, skill * cell.physiology.growth(), rates.mouthful), draw);
    select(0, size.min(cell.ground.nutrient()), caught)
}

/// The fine cost of being this cell, here, for a tick.
#[inline(always)]
pub(super) fn upkeep(rates: &Rates, cell: Resident, weather: Weather) -> u32 {
    let mismatch = cell.traits.optimum().abs_diff(weather.temperature());
    rates.upkeep
        + rates.diet_cost * cell.traits.diet()
        + rates.armour_cost * cell.traits.armour()
        + rates.mismatch_cost * mismatch * mismatch
        + rates.resistance_cost * cell.physiology.resistance()
        + rates.immunity_cost * cell.physiology.immunity()
        + rates.affinity_cost * cell.physiology.affinity()
        + rates.growth_cost * cell.physiology.growth()
}

#[inline(always)]
pub(super) fn action_cost(rates: &Rates, action: u32) -> u32 {
    let solitary =
        select(select(0, rates.feed_cost, action == FEED), rates.secrete_cost, action == SECRETE);
    let entering = select(rates.move_cost, rates.divide_cost, action == DIVIDE);
    let touching = select(rates.share_cost, rates.attack_cost, action == ATTACK);
    select(solitary, select(entering, touching, action >= SHARE), action >= MOVE)
}
