//! The first pass: each cell senses, follows the first rule that holds, and aims.

use fearless_simd::{prelude::*, u16x8, u32x8};

use super::Context;
use super::compass::{neighbour, pick};
use super::neighbours::Near;
use super::random::{FINE_BITS, FOR_AIM, below};
use super::weather::overdose;
use crate::layout::*;
use crate::rates::Rates;
use crate::twin::select;

/// The senses that a genome holds thresholds for, two to a word, in the order of the facts.
#[inline(always)]
pub fn senses(vitals: Vitals, ground: Ground, near: Near, weather: Weather, whim: u32) -> [u32; 4] {
    let light = weather.light() / (FULL_LEVEL / PERCENT);
    let luck = 1 + below(PERCENT, whim);
    let low = [vitals.energy(), vitals.age(), ground.nutrient(), light];
    let high = [vitals.energy(), near.cells.count_ones(), ground.toxin(), luck];
    [low[0] | high[0] << 16, low[1] | high[1] << 16, low[2] | high[2] << 16, low[3] | high[3] << 16]
}

/// Division waits on chance. Growth raises it, and an antibiotic brings it to zero at the MIC.
#[inline(always)]
fn ready_to_divide(rates: &Rates, physiology: Physiology, weather: Weather, whim: u32) -> bool {
    let ramp = rates.dose_ramp as i32;
    let exposure = (overdose(weather, physiology) + ramp).max(0).min(ramp) as u32;
    let spared = 256 - ((exposure * rates.inhibition) >> FINE_BITS);
    let chance = (((rates.division_chance * physiology.growth()) >> 8) * spared) >> 8;
    whim >> 16 < chance
}

/// Every need that a rule could have and that is not met, were no sense above its threshold.
#[inline(always)]
pub fn circumstances(
    rates: &Rates,
    (occupancy, vitals, ground): (Occupancy, Vitals, Ground),
    physiology: Physiology,
    near: Near,
    weather: Weather,
    whim: u32,
) -> Rule {
    let flag = |holds: bool, bit: u32| select(0, 1 << bit, holds);
    let energy = vitals.energy();
    let (space, prey) = (near.space != 0, near.prey != 0);
    let ready = ready_to_divide(rates, physiology, weather, whim);
    let facts = flag(space, SPACE_NEARBY)
        | flag(prey, PREY_NEARBY)
        | flag(near.cells != near.kin, STRANGER_NEARBY)
        | occupancy.memory() << MEMORY_SET;
    let possible = flag(ground.nutrient() != 0, DEED_SHIFT + FEED)
        | flag(true, DEED_SHIFT + SECRETE)
        | flag(space, DEED_SHIFT + MOVE)
        | flag(space & ready & (energy >= rates.division_energy), DEED_SHIFT + DIVIDE)
        | flag((near.kin != 0) & (energy != 0), DEED_SHIFT + SHARE)
        | flag(prey & (energy < rates.satiation), DEED_SHIFT + ATTACK);
    let met = Rule(facts | possible).with_unwanted(Rule(!facts).wanted());
    Rule(!met.with_turns(1).with_toggles(1).0)
}

/// The first rule whose needs are all met, or rest. All eight are tested in one vector.
#[inline(always)]
pub fn first_rule<S: Simd>(simd: S, genome: &Species, senses: &[u32; 4], unmet: Rule) -> Rule {
    let senses = u16x8::from_slice(simd, bytemuck::cast_slice(senses));
    let above = senses.simd_gt(u16x8::from_slice(simd, genome.threshold_list())).to_bitmask();
    let unmet = unmet.0 ^ (above as u32 * BOTH_WAYS);
    let rules = genome.rule_list();
    let matching = (u32x8::from_slice(simd, rules) & unmet).simd_eq(0).to_bitmask() as u32;
    Rule(select(0, rules[matching.trailing_zeros() as usize % rules.len()], matching != 0))
}

/// The intent of a rule, before any aiming.
#[inline(always)]
pub fn intend(rule: Rule) -> Intent {
    Intent(0).with_action(rule.action()).with_toggle(rule.toggles())
}

/// Energy that an attack takes. Diet sharpens it, armour blunts it, and sparse prey find cover.
fn bite(rates: &Rates, attacker: Traits, victim: Traits, near: Near) -> u32 {
    let strength = (rates.bite_base + rates.bite_per_diet * attacker.diet()) >> 8;
    let exposed = 256 - ((rates.cover * (8 - near.prey.count_ones())) >> 8);
    (strength * exposed * (PERCENT - victim.armour()) / PERCENT) >> FINE_BITS
}

/// Picks the neighbour that an aimed action goes to, and the amount of a bite or a gift.
#[inline(always)]
pub fn aim(
    cx: &Context,
    at: [u32; 2],
    rule: Rule,
    heading: u32,
    near: Near,
    (vitals, traits): (&[Vitals], &[Traits]),
) -> (Intent, u32) {
    let action = rule.action();
    let options =
        select(select(near.space, near.kin, action == SHARE), near.prey, action == ATTACK);
    let draw = cx.draw(FOR_AIM, cx.world.position_at(at));
    let straight_on = action == MOVE && rule.turns() == 0 && (options >> heading) & 1 != 0;
    let direction = select(pick(options, draw), heading, straight_on);
    // A diagonal step is longer. Were it as quick, colonies would grow square.
    if direction & 1 != 0 && draw >> 16 >= cx.rates.diagonal_chance {
        return (intend(rule).with_action(REST), 0);
    }
    let here = cx.world.index_at(at);
    let amount = match action {
        SHARE => cx.rates.gift.min(vitals[here].energy()),
        ATTACK => {
            let there = cx.world.index_at(neighbour(&cx.world, at, direction));
            bite(&cx.rates, traits[here], traits[there], near).min(vitals[there].energy())
        }
        _ => 0,
    };
    (intend(rule).with_direction(direction), amount)
}
