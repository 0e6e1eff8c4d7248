//! One cell's tick: what it takes in, what it pays, and whether it dies.

use super::random::{GOLDEN, round_fine};
use super::tally::*;
use super::weather::overdose;
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::{CERTAIN, FINE_BITS, HAZARD_BITS, Rates, VIGOUR_SHIFT};

/// A cell and the ground under it.
#[derive(Clone, Copy)]
pub struct Resident {
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub traits: Traits,
    pub ground: Ground,
    pub physiology: Physiology,
}

/// What passed between a cell and its neighbours.
#[derive(Clone, Copy, Default)]
pub struct Exchange {
    pub received: u32,
    pub bitten: u32,
    pub given: u32,
    pub eaten: u32,
    /// The part of what it ate that it gains. The rest is detritus.
    pub digested: u32,
    /// An attack won this position, and cancels the cell's action.
    pub struck: bool,
    /// The attack took all that the cell had.
    pub devoured: bool,
    /// The cell's own aimed action won its target.
    pub won: bool,
}

/// The cell's words after its tick, and the energy that flowed.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub ground: Ground,
    /// The tally of its cause, or [`SURVIVED`].
    pub death: u32,
    pub light: u32,
    pub uptake: u32,
    pub heat: u32,
}

/// A fine intake, for a rate that is given for one point each of skill and growth.
#[inline(always)]
fn by_vigour(rates: &Rates, vigour: u32, rate: u32) -> u32 {
    (vigour * rate + (rates.dither[1] >> (FINE_BITS - VIGOUR_SHIFT))) >> VIGOUR_SHIFT
}

/// The fine amount that a resting cell takes from the light.
#[inline(always)]
fn photosynthesis(rates: &Rates, cell: Resident, weather: Weather) -> u32 {
    let vigour = GROUND_DIET.saturating_sub(cell.traits.diet()) * cell.physiology.growth();
    by_vigour(rates, vigour, (rates.light * weather.light() + (rates.dither[0] >> 8)) >> 8)
}

/// A feeding cell catches a mouthful with Monod's probability, which needs no division.
#[inline(always)]
fn mouthful(rates: &Rates, cell: Resident, draw: u32) -> u32 {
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
fn upkeep(rates: &Rates, cell: Resident, weather: Weather) -> u32 {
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
fn action_cost(rates: &Rates, action: u32) -> u32 {
    let solitary =
        select(select(0, rates.feed_cost, action == FEED), rates.secrete_cost, action == SECRETE);
    let entering = select(rates.move_cost, rates.divide_cost, action == DIVIDE);
    let touching = select(rates.share_cost, rates.attack_cost, action == ATTACK);
    select(solitary, select(entering, touching, action >= SHARE), action >= MOVE)
}

/// The hazards add, and one draw decides both whether the cell dies and of which. These are the
/// running totals: chance, age, antibiotic and toxin.
#[inline(always)]
fn hazards(rates: &Rates, cell: Resident, weather: Weather) -> [u32; 4] {
    let exposure = cell.ground.toxin() * (PERCENT - cell.physiology.immunity());
    let excess =
        overdose(weather.dose(), cell.physiology).max(0).min(rates.dose_ramp as i32) as u32;
    let by_chance = rates.background_hazard;
    let by_age = by_chance + select(0, rates.age_hazard, cell.vitals.age() >= rates.lifespan);
    let by_antibiotic = by_age + excess * rates.antibiotic_hazard;
    [by_chance, by_age, by_antibiotic, by_antibiotic + (exposure * rates.toxin_hazard).min(CERTAIN)]
}

#[inline(always)]
fn cause_of_death(hazard: [u32; 4], fate: u32, starved: bool, killed: bool) -> u32 {
    let mut death = select(SURVIVED, DIED_OF_TOXIN, fate < hazard[3]);
    death = select(death, DIED_OF_ANTIBIOTIC, fate < hazard[2]);
    death = select(death, DIED_OF_AGE, fate < hazard[1]);
    death = select(death, DIED_BY_CHANCE, fate < hazard[0]);
    select(select(death, DIED_OF_STARVATION, starved), DIED_OF_ATTACK, killed)
}

/// Lives one tick in place. A cell pays for its action even if it was cancelled or lost.
#[inline(always)]
pub fn live(
    rates: &Rates,
    cell: Resident,
    intent: Intent,
    exchange: Exchange,
    weather: Weather,
    draw: u32,
) -> Outcome {
    let done = select(intent.action(), IDLE, exchange.struck);
    let light = select(0, round_fine(photosynthesis(rates, cell, weather), draw), done == REST);
    let uptake = select(0, mouthful(rates, cell, draw), done == FEED);
    let kept = cell.vitals.energy() - exchange.bitten - exchange.given;
    let income = kept + exchange.received + exchange.digested + light + uptake;
    let cost = round_fine(upkeep(rates, cell, weather) + action_cost(rates, intent.action()), draw);
    let energy = (income - cost.min(income)).min(rates.capacity);

    let starved = (cost > income) & (rates.starvation != 0);
    let killed = exchange.devoured & (rates.predation != 0);
    let death =
        cause_of_death(hazards(rates, cell, weather), draw >> (32 - HAZARD_BITS), starved, killed);
    let dead = death != SURVIVED;

    let remains =
        cell.ground.detritus() + (exchange.eaten - exchange.digested) + select(0, energy, dead);
    let detritus = remains.min(MAX_DETRITUS);
    let toxin = (cell.ground.toxin() + select(0, rates.secretion, done == SECRETE)).min(MAX_TOXIN);
    let nutrient = cell.ground.nutrient() - uptake;
    let memory = cell.vitals.memory() ^ select(intent.toggle(), 0, exchange.struck);
    let heading = select(cell.vitals.heading(), intent.direction(), done >= MOVE);
    let age = (cell.vitals.age() + 1).min(MAX_AGE);
    Outcome {
        occupancy: Occupancy(select(cell.occupancy.0, 0, dead)),
        vitals: cell
            .vitals
            .with_energy(energy)
            .with_age(age)
            .with_last_action(done)
            .with_heading(heading)
            .with_memory(memory),
        ground: Ground(0).with_nutrient(nutrient).with_detritus(detritus).with_toxin(toxin),
        death,
        light,
        uptake,
        heat: (income - energy) + (remains - detritus),
    }
}
