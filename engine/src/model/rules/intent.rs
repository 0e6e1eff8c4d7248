//! The first pass: each cell senses, follows the first rule that holds, and aims.

use fearless_simd::prelude::*;

use super::compass::pick;
use super::neighbours::Near;
use super::random::{below, round_fine};
use super::weather::overdose;
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::{FINE_BITS, Rates};

/// The senses that a genome holds thresholds for, two to a word, in the order of the facts.
#[inline(always)]
pub fn senses(vitals: Vitals, ground: Ground, near: Near, weather: Weather, whim: u32) -> [u32; 4] {
    let light = weather.light() / (FULL_LEVEL / PERCENT);
    let luck = 1 + below(PERCENT, whim);
    let low = [vitals.energy(), vitals.age(), ground.nutrient(), light];
    let high = [vitals.energy(), near.cells.count_ones(), ground.toxin(), luck];
    [low[0] | high[0] << 16, low[1] | high[1] << 16, low[2] | high[2] << 16, low[3] | high[3] << 16]
}

/// Division waits on chance, while this is negative. Growth raises the chance, and an antibiotic
/// brings it to zero at the MIC.
#[inline(always)]
fn readiness(rates: &Rates, physiology: Physiology, weather: Weather, whim: u32) -> i32 {
    let ramp = rates.dose_ramp as i32;
    let exposure = (overdose(weather.dose(), physiology) + ramp).max(0).min(ramp) as u32;
    let [first, second, third, _] = rates.dither;
    let spared = 256 - ((exposure * rates.inhibition + second) >> FINE_BITS);
    let chance = ((rates.division_chance * physiology.growth() + (first >> 8)) >> 8) * spared;
    (chance + (third >> 8)).wrapping_sub(256 * ((whim >> 16) + 1)) as i32
}

/// Every need that a rule could have and that is not met, were no sense above its threshold.
#[inline(always)]
pub fn circumstances(
    rates: &Rates,
    (vitals, traits, ground): (Vitals, Traits, Ground),
    physiology: Physiology,
    near: Near,
    weather: Weather,
    whim: u32,
) -> Rule {
    let flag = |holds: bool, bit: u32| select(0, 1 << bit, holds);
    let energy = vitals.energy();
    let (space, prey) = (near.space != 0, near.prey != 0);
    let ready = readiness(rates, physiology, weather, whim) >= 0;
    let hungry = (energy < rates.satiation) & (traits.diet() >= rates.attack_diet);
    let facts = flag(space, SPACE_NEARBY)
        | flag(prey, PREY_NEARBY)
        | flag(near.cells != near.kin, STRANGER_NEARBY)
        | vitals.memory() << MEMORY_SET;
    let possible = flag(ground.nutrient() != 0, DEED_SHIFT + FEED)
        | flag(true, DEED_SHIFT + SECRETE)
        | flag(space, DEED_SHIFT + MOVE)
        | flag(space & ready & (energy >= rates.division_energy), DEED_SHIFT + DIVIDE)
        | flag((near.kin != 0) & (energy != 0), DEED_SHIFT + SHARE)
        | flag(prey & hungry, DEED_SHIFT + ATTACK);
    let met = Rule(facts | possible).with_unwanted(Rule(!facts).wanted());
    Rule(!met.with_turns(1).with_toggles(1).0)
}

/// A bit for each sense that is above its threshold, which is when its half carries.
#[inline(always)]
fn above<S: Simd>(sensed: [S::u32s; 4], thresholds: [u32; 4]) -> S::u32s {
    let carried = |pair: usize| {
        ((sensed[pair] + (0x7fff_7fff - thresholds[pair])) & 0x8000_8000) >> (15 - 2 * pair as u32)
    };
    let halves = carried(0) | carried(1) | carried(2) | carried(3);
    (halves | (halves >> 15)) & 255
}

/// The first rule whose needs are all met, or rest, for a vector of cells that share a genome.
#[inline(always)]
pub fn first_rule<S: Simd>(
    simd: S,
    genome: &Species,
    sensed: [S::u32s; 4],
    unmet: S::u32s,
) -> S::u32s {
    let above = above::<S>(sensed, genome.thresholds);
    let unmet = unmet ^ above ^ (above << FACTS);
    let mut first = S::u32s::splat(simd, 0);
    for &rule in genome.rule_list().iter().rev() {
        first = (unmet & rule).simd_eq(0).select(S::u32s::splat(simd, rule), first);
    }
    first
}

/// Energy that an attack takes. Diet sharpens it, armour blunts it, and sparse prey find cover.
#[inline(always)]
pub fn bite(rates: &Rates, attacker: Traits, victim: Traits, prey: u32, draw: u32) -> u32 {
    let sharpened = (rates.bite_per_diet * attacker.diet().pow(2)) >> 8;
    let strength = (rates.weakest_bite + sharpened).min(rates.bite);
    let exposed = (1 << FINE_BITS) - (rates.cover * (8 - prey.count_ones())).min(1 << FINE_BITS);
    let share = exposed * (PERCENT - victim.armour()) / PERCENT;
    // In two parts, since the whole product has 40 bits.
    round_fine(((strength >> 8) * share + (((strength & 255) * share) >> 8)) >> 8, draw)
}

/// The intent of a rule, with the neighbour that it goes to if its action is an aimed one.
#[inline(always)]
pub fn aim(rates: &Rates, rule: Rule, heading: u32, near: Near, draw: u32) -> Intent {
    let action = rule.action();
    let options =
        select(select(near.space, near.kin, action == SHARE), near.prey, action == ATTACK);
    let straight_on = (action == MOVE) & (rule.turns() == 0) & ((options >> heading) & 1 != 0);
    let direction = select(0, select(pick(options, draw), heading, straight_on), action >= MOVE);
    // A diagonal step is longer. Were it as quick, colonies would grow square.
    let diagonal_chance = select(rates.diagonal_chance, rates.diagonal_division, action == DIVIDE);
    let stumbles = (direction & 1 != 0) & (draw >> 16 >= diagonal_chance);
    let aimed = select(
        Intent(0).with_action(action).with_direction(direction).0,
        Intent(0).with_action(REST).0,
        stumbles,
    );
    Intent(aimed).with_toggle(rule.toggles())
}
