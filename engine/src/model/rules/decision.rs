//! A genome's rules as lookup tables, which choose for a whole vector of cells at a byte each.
//!
//! A set of rules is a byte, with a bit for each. Four facts make a nibble, and a table of 16 sets
//! gives the rules that they allow. One shuffle looks that up for every lane.

use fearless_simd::{prelude::*, u8x16};

use super::intent::{Choice, SITUATION_UNMET};
use crate::model::layout::*;

type NibbleTable = [u8; 16];

/// The place of a nibble's lowest set bit, as the low and as the high half of a set of rules.
const FIRST_RULE: [NibbleTable; 2] = [
    [8, 0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0],
    [8, 4, 5, 4, 6, 4, 5, 4, 7, 4, 5, 4, 6, 4, 5, 4],
];

/// What a species chooses, in two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct DecisionTable {
    /// The rules that each half of a [`situation`](super::intent::situation) allows.
    by_situation: [NibbleTable; 2],
    /// The rules that the results of the first four tests allow, and those of the last four.
    by_tests: [NibbleTable; 2],
    /// Each rule's [`Choice`], and then that of no rule.
    choices: NibbleTable,
    /// The fact of each test, and its threshold. Only facts that some rule mentions are tested.
    facts: [u8; THRESHOLDS as usize],
    /// Each is in both halves of its word, since a word is cheaper to broadcast.
    thresholds: [u32; THRESHOLDS as usize],
    has_over_four_tests: bool,
    /// A bit for each fact that is tested.
    pub tested: u8,
    dividing_rules: u8,
}

impl DecisionTable {
    pub fn new(species: &Species) -> Self {
        let rules = species.rule_list().map(Rule);
        let can_match = |rule: Rule| rule.required() & rule.forbidden() == 0;
        let allowed_by = |unmet: u32| rules_where(&rules, |rule| rule.0 & unmet == 0);
        let mut table = Self {
            by_situation: [[rules_where(&rules, can_match); _]; _],
            by_tests: [[u8::MAX; _]; _],
            dividing_rules: !allowed_by(Rule(0).with_action(DIVIDE).0),
            ..Self::default()
        };
        for (nth, &rule) in rules.iter().enumerate() {
            table.choices[nth] = Choice::new(rule, nth).0;
            table.tested |=
                if can_match(rule) { rule.required() | rule.forbidden() } else { 0 } as u8;
        }
        for (bit, unmet) in SITUATION_UNMET.into_iter().enumerate() {
            restrict(&mut table.by_situation, bit, unmet.map(allowed_by));
        }
        let tested = table.tested;
        for (nth, fact) in (0..THRESHOLDS).filter(|fact| tested >> fact & 1 != 0).enumerate() {
            let unmet = [Rule(0).with_required(1 << fact).0, Rule(0).with_forbidden(1 << fact).0];
            restrict(&mut table.by_tests, nth, unmet.map(allowed_by));
            table.facts[nth] = fact as u8;
            table.thresholds[nth] = 0x1_0001 * u32::from(species.threshold_list()[fact as usize]);
        }
        Self { has_over_four_tests: tested.count_ones() > 4, ..table }
    }

    /// The rules whose requirements each cell meets. `sensed` gives the sense of a fact, for the
    /// first and the second half of the cells.
    #[inline(always)]
    pub fn matching_rules<S: Simd>(
        &self,
        simd: S,
        [low, high]: [S::u8s; 2],
        sensed: impl Fn(usize) -> [S::i16s; 2],
    ) -> S::u8s {
        let mut rules =
            look_up(simd, &self.by_situation[0], low) & look_up(simd, &self.by_situation[1], high);
        rules &= self.allowed_by_tests(simd, 0, &sensed);
        if self.has_over_four_tests {
            rules &= self.allowed_by_tests(simd, 1, &sensed);
        }
        rules
    }

    #[inline(always)]
    fn allowed_by_tests<S: Simd>(
        &self,
        simd: S,
        half: usize,
        sensed: &impl Fn(usize) -> [S::i16s; 2],
    ) -> S::u8s {
        let mut results = S::u8s::splat(simd, 0);
        for bit in 0..4 {
            let nth = 4 * half + bit;
            let threshold: S::i16s = S::u32s::splat(simd, self.thresholds[nth]).bitcast();
            let [first, second] = sensed(self.facts[nth].into());
            let is_above = first.simd_gt(threshold).narrow(second.simd_gt(threshold));
            results |= is_above.select(S::u8s::splat(simd, 1 << bit), S::u8s::splat(simd, 0));
        }
        look_up(simd, &self.by_tests[half], results)
    }

    /// The [`Choice`] of the first of these rules, for a cell that is ready to divide and for one
    /// that is not.
    #[inline(always)]
    pub fn choose<S: Simd>(&self, simd: S, rules: S::u8s) -> [S::u8s; 2] {
        [self.first_choice(simd, rules), self.first_choice(simd, rules & !self.dividing_rules)]
    }

    #[inline(always)]
    fn first_choice<S: Simd>(&self, simd: S, rules: S::u8s) -> S::u8s {
        let [low, high] = nibbles::<S>(rules);
        let first = look_up(simd, &FIRST_RULE[0], low).min(look_up(simd, &FIRST_RULE[1], high));
        look_up(simd, &self.choices, first)
    }
}

/// The low and the high half of each byte.
#[inline(always)]
pub fn nibbles<S: Simd>(bytes: S::u8s) -> [S::u8s; 2] {
    let shifted: S::u8s = (bytes.bitcast::<S::u16s>() >> 4).bitcast();
    [bytes & 15, shifted & 15]
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &NibbleTable, nibbles: S::u8s) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, table)).swizzle_dyn_within_blocks(nibbles)
}

fn rules_where(rules: &[Rule; MAX_RULES as usize], holds: impl Fn(Rule) -> bool) -> u8 {
    rules.iter().enumerate().fold(0, |set, (nth, &rule)| set | u8::from(holds(rule)) << nth)
}

/// Keeps only these rules where one bit of a byte is clear, and where it is set.
fn restrict(tables: &mut [NibbleTable; 2], bit: usize, [if_clear, if_set]: [u8; 2]) {
    for (nibble, rules) in (0_u8..).zip(&mut tables[bit / 4]) {
        *rules &= if nibble & 1 << (bit % 4) == 0 { if_clear } else { if_set };
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::model::rules::intent::{first_matching_rule, unmet_in};
    use crate::model::rules::random::mix_word;

    /// Compares a table with trying each rule, for one random genome and cell. Returns whether any
    /// rule matched.
    #[inline(always)]
    fn check<S: Simd>(simd: S, seed: u32) -> bool {
        let random = |which: u32| mix_word(64 * seed + which);
        let few_bits = |which: u32| random(which) & random(which + 8) & random(which + 16);
        let rule = |nth: u32| {
            let facts = few_bits(nth) & !Rule(0).with_action_bits(63).0;
            Rule(facts).with_action(REST + random(24 + nth) % ATTACK).0
        };
        // Small numbers, so that a sense often equals its threshold.
        let pairs = |first: u32| [0, 1, 2, 3].map(|nth| random(first + nth) & 0x0003_0801);
        let rules = bytemuck::cast([0, 1, 2, 3, 4, 5, 6, 7].map(rule));
        let species = Species { rules, thresholds: pairs(32), ..Species::default() };
        let (sensed, situation, blocked) = (pairs(36), random(40) as u8, few_bits(41) as u8);

        let table = DecisionTable::new(&species);
        let senses: [i16; 8] = bytemuck::cast(sensed);
        let rules =
            table.matching_rules(simd, nibbles::<S>(S::u8s::splat(simd, situation)), |fact| {
                [S::i16s::splat(simd, senses[fact]); 2]
            });
        let chosen = table.choose(simd, rules & !blocked);

        let splat = |word| S::u32s::splat(simd, word);
        for (chosen, unready) in chosen.into_iter().zip([0, Rule(0).with_action(DIVIDE).0]) {
            let (unmet, blocked) = (splat(unmet_in(situation).0 | unready), splat(blocked.into()));
            let rule =
                first_matching_rule(simd, &species, sensed.map(splat), unmet, Some(blocked))[0];
            let index = Intent(chosen[0].into()).direction() as usize;
            match chosen[0] {
                0 => assert_eq!(rule, 0, "seed {seed}"),
                choice => {
                    assert_eq!(species.rule_list()[index], rule, "seed {seed}");
                    assert_eq!(choice, Choice::new(Rule(rule), index).0, "seed {seed}");
                }
            }
        }
        chosen[0][0] != 0
    }

    #[test]
    fn a_table_chooses_the_first_matching_rule() {
        let matched =
            (0..50_000).filter(|&seed| dispatch!(Level::new(), simd => check(simd, seed)));
        assert!((10_000..45_000).contains(&matched.count()));
    }
}
