//! Sums that the rules add to where each event arises. No rule ever reads one.

use crate::common::wgsl::constants;
use crate::model::layout::{MARKERS, RESERVED_SLOTS};

constants! { constants_wgsl:
    /// No tally: the cause of death of a cell that lives on.
    SURVIVED = 0;
    DIED_OF_STARVATION = 1;
    DIED_OF_ATTACK = 2;
    DIED_OF_AGE = 3;
    DIED_OF_TOXIN = 4;
    DIED_OF_ANTIBIOTIC = 5;
    DIED_BY_CHANCE = 6;
    DIED_BY_COMMAND = 7;
    BIRTHS = 8;
    SOWN = 9;
    CONFLICTS = 10;
    BITES = 11;
    MUTANTS = 12;
    SILENT_MUTANTS = 13;
    SPECIATIONS = 14;
    /// One for each action, from rest on.
    ACTIONS = 15;

    LIGHT_INTAKE = 22;
    SUPPLIED = 23;
    ADDED = 24;
    HEAT = 25;
    WASHED_OUT = 26;
    TAKEN_AWAY = 27;
    GROUND_INTAKE = 28;
    PREY_INTAKE = 29;
    SHARED = 30;

    // From here on they describe one moment, and a survey or a hash fills them.
    POPULATION = 31;
    HUNTERS = 32;
    OPEN_GROUND = 33;
    IN_CELLS = 34;
    IN_NUTRIENT = 35;
    IN_DETRITUS = 36;
    TOXIN = 37;
    /// One for each surveyed trait.
    TRAIT_SUMS = 38;
    TRAIT_SQUARES = TRAIT_SUMS + SURVEYED_TRAITS;
    HASH_LOW = TRAIT_SQUARES + SURVEYED_TRAITS;
    HASH_HIGH = HASH_LOW + 1;

    SURVEYED_TRAITS = 7;
    TALLIES = 64;
    /// Workgroups spread their additions over this many copies of the tallies.
    STRIPES = 64;
    /// After the stripes, two words a tally, come the length of the list of freed slots, the first
    /// slot that had never been used when it was made, how many slots have been taken since, and
    /// the mutants of this tick.
    FREE_COUNTER = 2 * TALLIES * STRIPES;
    UNUSED_COUNTER = FREE_COUNTER + 1;
    TAKEN_COUNTER = UNUSED_COUNTER + 1;
    MUTANT_COUNTER = TAKEN_COUNTER + 1;
    /// Then come the counts of a survey: of newcomers, and of heads by marker, by founder and by
    /// slot. The slots' counters also lend room to a tick's list of mutants, and to the digests of
    /// species for a hash. Otherwise all are zero.
    NEWCOMER_COUNTER = MUTANT_COUNTER + 1;
    MARKER_COUNTERS = NEWCOMER_COUNTER + 1;
    FOUNDER_COUNTERS = MARKER_COUNTERS + MARKERS;
    SLOT_COUNTERS = FOUNDER_COUNTERS + RESERVED_SLOTS;
}

/// A sum for each tally.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tallies(pub [u64; TALLIES as usize]);

impl Default for Tallies {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Tallies {
    #[inline(always)]
    pub fn count(&mut self, tally: u32, amount: u32) {
        self.0[tally as usize] += u64::from(amount);
    }

    pub fn get(&self, tally: u32) -> u64 {
        self.0[tally as usize]
    }

    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|tally| self.0[tally].wrapping_add(other.0[tally])))
    }

    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|tally| self.0[tally].wrapping_sub(other.0[tally])))
    }
}
