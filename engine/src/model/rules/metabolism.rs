//! What a cell takes in from the light and the ground, and what it pays.

use super::random::{GOLDEN_RATIO, round_randomly};
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::{FRACTION_BITS, INTAKE_EXTRA_BITS, Rates};

/// A cell and the ground under it.
#[derive(Clone, Copy)]
pub struct CellState {
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub traits: Traits,
    pub ground: Ground,
    pub physiology: Physiology,
}

/// An intake in fixed point. `efficiency` is skill × growth, and `rate` is per point of each.
#[inline(always)]
fn intake(rates: &Rates, efficiency: u32, rate: u32) -> u32 {
    (efficiency * rate + (rates.dither[1] >> (FRACTION_BITS - INTAKE_EXTRA_BITS)))
        >> INTAKE_EXTRA_BITS
}

/// The energy that a resting cell takes from the light, in fixed point.
#[inline(always)]
pub(super) fn photosynthesis(rates: &Rates, cell: CellState, environment: Environment) -> u32 {
    let efficiency = GROUND_DIET.saturating_sub(cell.traits.diet()) * cell.physiology.growth();
    intake(rates, efficiency, (rates.light * environment.light() + (rates.dither[0] >> 8)) >> 8)
}

/// The nutrient that a feeding cell takes. It catches a mouthful with Monod's probability, tested
/// in a form that needs no division.
#[inline(always)]
pub(super) fn mouthful(rates: &Rates, cell: CellState, draw: u32) -> u32 {
    let attraction = cell.ground.nutrient() * cell.physiology.affinity();
    let total = attraction + rates.half_saturation;
    // Only 11 bits of the draw fit in the product, so the dither supplies 11 lower ones.
    let low_bits = ((rates.dither[2] >> 5) * total) >> 11;
    let caught = ((draw.wrapping_mul(GOLDEN_RATIO) >> 21) * total + low_bits) >> 11 < attraction;
    let skill = cell.traits.diet().min(HUNTER_DIET.saturating_sub(cell.traits.diet()));
    let size =
        round_randomly(intake(rates, skill * cell.physiology.growth(), rates.mouthful), draw);
    select(0, size.min(cell.ground.nutrient()), caught)
}

/// Upkeep for one tick, in fixed point.
#[inline(always)]
pub(super) fn upkeep(rates: &Rates, cell: CellState, environment: Environment) -> u32 {
    let mismatch = cell.traits.optimum().abs_diff(environment.temperature());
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
    let transferring = select(rates.share_cost, rates.attack_cost, action == ATTACK);
    select(solitary, select(entering, transferring, action >= SHARE), action >= MOVE)
}
