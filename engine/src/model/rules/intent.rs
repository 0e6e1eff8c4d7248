//! The first pass: each cell senses, follows the first rule that holds, and aims.

use fearless_simd::prelude::*;

use super::directions::pick_direction;
use super::environment::dose_over_mic;
use super::neighbours::Neighbourhood;
use super::random::{random_below, round_randomly};
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::{FRACTION_BITS, Rates};

/// The senses that a genome holds thresholds for, two to a word, in the order of the facts.
#[inline(always)]
pub fn senses(
    vitals: Vitals,
    ground: Ground,
    near: Neighbourhood,
    environment: Environment,
    decision_draw: u32,
) -> [u32; 4] {
    let light = environment.light() / (FULL_LEVEL / PERCENT);
    let chance_roll = 1 + random_below(PERCENT, decision_draw);
    let low = [vitals.energy(), vitals.age(), ground.nutrient(), light];
    let high = [vitals.energy(), near.cells.count_ones(), ground.toxin(), chance_roll];
    [low[0] | high[0] << 16, low[1] | high[1] << 16, low[2] | high[2] << 16, low[3] | high[3] << 16]
}

/// The cell is ready to divide if this is not negative: it is the chance of division minus a random
/// draw. Growth raises the chance, and an antibiotic lowers it up to the MIC.
#[inline(always)]
fn division_readiness(
    rates: &Rates,
    physiology: Physiology,
    environment: Environment,
    decision_draw: u32,
) -> i32 {
    let ramp = rates.dose_ramp as i32;
    let exposure = (dose_over_mic(environment.dose(), physiology) + ramp).max(0).min(ramp) as u32;
    let [first, second, third, _] = rates.dither;
    let uninhibited = 256 - ((exposure * rates.inhibition + second) >> FRACTION_BITS);
    let chance = ((rates.division_chance * physiology.growth() + (first >> 8)) >> 8) * uninhibited;
    (chance + (third >> 8)).wrapping_sub(256 * ((decision_draw >> 16) + 1)) as i32
}

/// The requirements that this cell does not meet, in the bits of a rule: to require a false fact,
/// to forbid a true one, or to take an impossible action. It takes no sense to be above its
/// threshold, and [`first_matching_rule`] corrects that.
#[inline(always)]
pub fn unmet_requirements(
    rates: &Rates,
    (vitals, traits, ground): (Vitals, Traits, Ground),
    physiology: Physiology,
    near: Neighbourhood,
    environment: Environment,
    decision_draw: u32,
) -> Rule {
    let flag = |holds: bool, bit: u32| select(0, 1 << bit, holds);
    let energy = vitals.energy();
    let (space, prey) = (near.space != 0, near.prey != 0);
    let ready = division_readiness(rates, physiology, environment, decision_draw) >= 0;
    let can_attack = (energy < rates.satiation) & (traits.diet() >= rates.attack_diet);
    let facts = flag(space, SPACE_NEARBY)
        | flag(prey, PREY_NEARBY)
        | flag(near.cells != near.kin, STRANGER_NEARBY)
        | vitals.memory() << MEMORY_SET;
    let possible = flag(ground.nutrient() != 0, ACTION_BIT_SHIFT + FEED)
        | flag(true, ACTION_BIT_SHIFT + SECRETE)
        | flag(space, ACTION_BIT_SHIFT + MOVE)
        | flag(space & ready & (energy >= rates.division_energy), ACTION_BIT_SHIFT + DIVIDE)
        | flag((near.kin != 0) & (energy != 0), ACTION_BIT_SHIFT + SHARE)
        | flag(prey & can_attack, ACTION_BIT_SHIFT + ATTACK);
    let met = Rule(facts | possible).with_forbidden(Rule(!facts).required());
    Rule(!met.with_turns(1).with_toggles(1).0)
}

/// A bit for each sense that is above its threshold. Adding `0x7fff - threshold` to a sense then
/// sets the top bit of its half word.
#[inline(always)]
fn above_thresholds<S: Simd>(sensed: [S::u32s; 4], thresholds: [u32; 4]) -> S::u32s {
    let carried = |pair: usize| {
        ((sensed[pair] + (0x7fff_7fff - thresholds[pair])) & 0x8000_8000) >> (15 - 2 * pair as u32)
    };
    let halves = carried(0) | carried(1) | carried(2) | carried(3);
    (halves | (halves >> 15)) & 255
}

/// The first rule whose requirements are all met, or else rest, for a vector of cells that share a
/// genome.
#[inline(always)]
pub fn first_matching_rule<S: Simd>(
    simd: S,
    genome: &Species,
    sensed: [S::u32s; 4],
    unmet: S::u32s,
) -> S::u32s {
    let above = above_thresholds::<S>(sensed, genome.thresholds);
    let unmet = unmet ^ above ^ (above << FACTS);
    let mut first = S::u32s::splat(simd, 0);
    for &rule in genome.rule_list().iter().rev() {
        first = (unmet & rule).simd_eq(0).select(S::u32s::splat(simd, rule), first);
    }
    first
}

/// The energy that an attack takes. It grows with the attacker's diet, and shrinks with the
/// victim's armour and when few neighbours are prey.
#[inline(always)]
pub fn bite(rates: &Rates, attacker: Traits, victim: Traits, prey: u32, draw: u32) -> u32 {
    let from_diet = (rates.bite_per_diet * attacker.diet().pow(2)) >> 8;
    let strength = (rates.weakest_bite + from_diet).min(rates.bite);
    let exposed =
        (1 << FRACTION_BITS) - (rates.cover * (8 - prey.count_ones())).min(1 << FRACTION_BITS);
    let share = exposed * (PERCENT - victim.armour()) / PERCENT;
    // In two parts, since the whole product has 40 bits.
    round_randomly(((strength >> 8) * share + (((strength & 255) * share) >> 8)) >> 8, draw)
}

/// A rule's intent. An aimed action picks a direction among those that allow it.
#[inline(always)]
pub fn aim(rates: &Rates, rule: Rule, heading: u32, near: Neighbourhood, draw: u32) -> Intent {
    let action = rule.action();
    let options =
        select(select(near.space, near.kin, action == SHARE), near.prey, action == ATTACK);
    let straight_on = (action == MOVE) & (rule.turns() == 0) & ((options >> heading) & 1 != 0);
    let direction =
        select(0, select(pick_direction(options, draw), heading, straight_on), action >= MOVE);
    // A diagonal step is longer, so it sometimes fails. Otherwise colonies would grow square.
    let diagonal_chance = select(rates.diagonal_chance, rates.diagonal_division, action == DIVIDE);
    let diagonal_fails = (direction & 1 != 0) & (draw >> 16 >= diagonal_chance);
    let aimed = select(
        Intent(0).with_action(action).with_direction(direction).0,
        Intent(0).with_action(REST).0,
        diagonal_fails,
    );
    Intent(aimed).with_toggle(rule.toggles())
}
