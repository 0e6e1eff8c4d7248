//! The first pass: each cell senses, follows the first rule that holds, and aims.

use fearless_simd::prelude::*;

use super::directions::pick_direction;
use super::neighbours::Neighbourhood;
use crate::common::wgsl::select;
use crate::model::biology::compiled::{aim_fails, chance_roll, margins, sensed_light};
use crate::model::layout::*;
use crate::model::rates::Rates;

/// The sense that each of the first [`THRESHOLDS`] facts compares with a threshold.
#[inline(always)]
pub fn sense_list(
    vitals: Vitals,
    ground: Ground,
    near: Neighbourhood,
    environment: Environment,
    decision_draw: u32,
) -> [u32; THRESHOLDS as usize] {
    [
        vitals.energy(),
        vitals.energy(),
        vitals.age(),
        near.cells.count_ones(),
        ground.nutrient(),
        ground.toxin(),
        sensed_light(environment.light()),
        chance_roll(decision_draw),
    ]
}

/// The same two to a word, as a genome holds its thresholds.
pub fn senses(
    vitals: Vitals,
    ground: Ground,
    near: Neighbourhood,
    environment: Environment,
    decision_draw: u32,
) -> [u32; 4] {
    let list = sense_list(vitals, ground, near, environment, decision_draw);
    std::array::from_fn(|pair| list[2 * pair] | list[2 * pair + 1] << 16)
}

// The bits of a situation: the facts that have no threshold, and the actions that are possible.
const HAS_SPACE: u8 = 1 << 0;
const HAS_PREY: u8 = 1 << 1;
const HAS_STRANGER: u8 = 1 << 2;
const HAS_MEMORY: u8 = 1 << 3;
const CAN_FEED: u8 = 1 << 4;
const CAN_DIVIDE: u8 = 1 << 5;
const CAN_SHARE: u8 = 1 << 6;
const CAN_ATTACK: u8 = 1 << 7;

/// For each bit of a situation, the bits of a [`Rule`] that go unmet if it is clear, and if it is
/// set.
pub const SITUATION_UNMET: [[u32; 2]; 8] = {
    const fn fact(nth: u32) -> [u32; 2] {
        [Rule(0).with_required(1 << nth).0, Rule(0).with_forbidden(1 << nth).0]
    }
    const fn action(action: u32) -> [u32; 2] {
        [1 << (ACTION_BIT_SHIFT + action), 0]
    }
    let [no_space, space] = fact(SPACE_NEARBY);
    [
        [no_space | action(MOVE)[0], space],
        fact(PREY_NEARBY),
        fact(STRANGER_NEARBY),
        fact(MEMORY_SET),
        action(FEED),
        action(DIVIDE),
        action(SHARE),
        action(ATTACK),
    ]
};

/// The bits of a [`situation`] that the cell's own state allows, if it [`is_ready`] to divide.
#[inline(always)]
pub fn own_situation(rates: &Rates, (vitals, traits, ground): (Vitals, Traits, Ground)) -> u8 {
    // Margins are small, so the top byte of one is all ones exactly when it is negative.
    let blocked = |margin: u32, bit: u8| margin & (u32::from(bit) << 24);
    let margins = margins(rates, vitals, ground, 0, 0);
    let diet_margin = traits.diet().wrapping_sub(rates.attack_diet);
    let blocked = blocked(margins.feeding_margin, CAN_FEED)
        | blocked(margins.dividing_margin, CAN_DIVIDE)
        | blocked(margins.sharing_margin, CAN_SHARE)
        | blocked(margins.attacking_margin | diet_margin, CAN_ATTACK)
        | select(u32::from(HAS_MEMORY) << 24, 0, vitals.memory() != 0);
    !(blocked >> 24) as u8
}

/// All that a rule can require of a cell but its thresholds, in a byte.
#[inline(always)]
pub fn situation(own: u8, near: Neighbourhood) -> u8 {
    let only_if = |holds: bool, bits: u8| select(0, bits, holds);
    own & (HAS_MEMORY
        | CAN_FEED
        | only_if(near.space != 0, HAS_SPACE | CAN_DIVIDE)
        | only_if(near.prey != 0, HAS_PREY | CAN_ATTACK)
        | only_if(near.cells != near.kin, HAS_STRANGER)
        | only_if(near.kin != 0, CAN_SHARE))
}

/// Whether a cell's chance to divide has come up.
#[inline(always)]
pub fn is_ready(rates: &Rates, division_chance: u32, decision_draw: u32) -> bool {
    margins(rates, Vitals(0), Ground(0), division_chance, decision_draw).readiness_margin as i32
        >= 0
}

/// The requirements that this cell does not meet, in the bits of a rule: to require a false fact,
/// to forbid a true one, or to take an impossible action. It takes no sense to be above its
/// threshold, and [`first_matching_rule`] corrects that.
pub fn unmet_requirements(
    rates: &Rates,
    words: (Vitals, Traits, Ground),
    near: Neighbourhood,
    division_chance: u32,
    decision_draw: u32,
) -> Rule {
    let unready = select(CAN_DIVIDE, 0, is_ready(rates, division_chance, decision_draw));
    unmet_in(situation(own_situation(rates, words) & !unready, near))
}

pub(super) fn unmet_in(situation: u8) -> Rule {
    let unmet = |bit: usize| SITUATION_UNMET[bit][usize::from(situation >> bit & 1)];
    Rule((0..8).map(unmet).fold((1 << THRESHOLDS) - 1, |all, unmet| all | unmet))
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
/// genome. A rule whose bit is set in `blocked` does not match.
///
/// This tries one rule at a time. A tick gets the same from a
/// [`DecisionTable`](super::decision::DecisionTable).
#[inline(always)]
pub fn first_matching_rule<S: Simd>(
    simd: S,
    genome: &Species,
    sensed: [S::u32s; 4],
    unmet: S::u32s,
    blocked: Option<S::u32s>,
) -> S::u32s {
    let above = above_thresholds::<S>(sensed, genome.thresholds);
    let unmet = unmet ^ above ^ (above << FACTS);
    let mut first = S::u32s::splat(simd, 0);
    let blocked = blocked.unwrap_or(first);
    for (nth, &rule) in genome.rule_list().iter().enumerate().rev() {
        let failed = (unmet & rule) | (blocked & (1_u32 << nth));
        first = failed.simd_eq(0).select(S::u32s::splat(simd, rule), first);
    }
    first
}

/// The rule that a cell follows, or zero for none. It is laid out as an [`Intent`], with the rule's
/// index in place of a direction, and a top bit for whether it turns.
#[derive(Clone, Copy)]
pub struct Choice(pub u8);

impl Choice {
    pub fn new(rule: Rule, index: usize) -> Self {
        let intent = Intent(index as u32).with_action(rule.action()).with_toggle(rule.toggles());
        Self((intent.0 | rule.turns() << 7) as u8)
    }

    /// Its intent, before it is aimed. A cell that follows no rule rests.
    #[inline(always)]
    pub fn intent(self) -> u8 {
        const BITS: u8 = Intent(0).with_action(7).with_toggle(1).0 as u8;
        (self.0 & BITS).max(Intent(0).with_action(REST).0 as u8)
    }

    /// The number of its rule, from 1, if that rule's action is rest, and otherwise zero.
    #[inline(always)]
    pub fn resting_rule(self) -> u8 {
        let intent = Intent(self.0.into());
        select(0, intent.direction() as u8 + 1, intent.action() == REST)
    }

    #[inline(always)]
    fn turns(self) -> bool {
        self.0 >> 7 != 0
    }
}

/// A choice's intent. An aimed action picks a direction among those that allow it.
#[inline(always)]
pub fn aim(rates: &Rates, choice: Choice, heading: u32, near: Neighbourhood, draw: u32) -> Intent {
    let intent = Intent(choice.intent().into());
    let action = intent.action();
    let options =
        select(select(near.space, near.kin, action == SHARE), near.prey, action == ATTACK);
    let straight_on = (action == MOVE) & !choice.turns() & ((options >> heading) & 1 != 0);
    let direction =
        select(0, select(pick_direction(options, draw), heading, straight_on), action >= MOVE);
    let fails = aim_fails(rates, action, direction, draw);
    Intent(select(intent.with_direction(direction).0, intent.with_action(REST).0, fails))
}
