//! Tallies: counters of events and of energy. Rules add to them, and never read them.

use crate::common::wgsl::constants;
use crate::model::declared::kernel::ALL_TALLIES;
use crate::model::layout::{MARKERS, RESERVED_SLOTS};

constants! { constants_wgsl:
    /// Not a tally: it stands in for the cause of death when a cell does not die.
    SURVIVED = 0;
    DIED_OF_STARVATION = 1;
    DIED_OF_ATTACK = 2;
    DIED_OF_AGE = 3;
    DIED_OF_TOXIN = 4;
    DIED_OF_ANTIBIOTIC = 5;
    DIED_BY_CHANCE = 6;
    DIED_BY_COMMAND = 7;
    BIRTHS = 8;
    INOCULATED = 9;
    CONFLICTS = 10;
    BITES = 11;
    MUTANTS = 12;
    /// Mutations that left the genome as it was.
    SILENT_MUTANTS = 13;
    SPECIATIONS = 14;
    /// The first of seven, one for each action in order, starting with rest.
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

    /// The two halves of the state's hash.
    HASH_LOW = 31;
    HASH_HIGH = 32;
    /// Cells that a declared rule removed.
    DIED_BY_RULE = 33;
    /// The rest are the sums of a survey, which `statistics/survey.rs` lays out.
    FIRST_SURVEYED = 34;
    TALLIES = 64;

    // The layout of a GPU's buffer of counters. It starts with copies of the tallies, each tally in
    // two words. Those of declared models come first, so that other worlds need not read them.
    /// Workgroups spread their additions over up to this many copies of the tallies, to contend less.
    STRIPES = 64;
    DECLARED_TALLIES = ALL_TALLIES - TALLIES;
    DECLARED_STRIPES = 16;
    /// The first copy of the standard tallies.
    TALLY_COUNTERS = 2 * DECLARED_TALLIES * DECLARED_STRIPES;
    /// The length of the list of free slots.
    FREE_COUNTER = TALLY_COUNTERS + 2 * TALLIES * STRIPES;
    /// The first slot that had never been used when that list was made.
    UNUSED_COUNTER = FREE_COUNTER + 1;
    /// The slots taken since then.
    TAKEN_COUNTER = UNUSED_COUNTER + 1;
    /// The mutants of this tick, or later in it the founders.
    MUTANT_COUNTER = TAKEN_COUNTER + 1;
    /// The new species that a survey has listed. Counters from here on are zero between uses.
    NEW_SPECIES_COUNTER = MUTANT_COUNTER + 1;
    /// A survey's cells by marker.
    MARKER_COUNTERS = NEW_SPECIES_COUNTER + 1;
    /// A survey's cells by founder.
    FOUNDER_COUNTERS = MARKER_COUNTERS + MARKERS;
    /// A survey's cells by slot. A tick uses the same words for its list of mutants, and a hash
    /// for the digests of species.
    SLOT_COUNTERS = FOUNDER_COUNTERS + RESERVED_SLOTS;
}

/// A sum for each tally.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Tallies(
    #[cfg_attr(feature = "ranks", serde(with = "crate::common::wire::value"))]
    pub  [u64; TALLIES as usize],
);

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

    /// Enters a command's change of some energy in the ledger.
    #[inline(always)]
    pub fn count_change(&mut self, old: u32, new: u32) {
        self.count(TAKEN_AWAY, old.saturating_sub(new));
        self.count(ADDED, new.saturating_sub(old));
    }

    pub fn get(&self, tally: u32) -> u64 {
        self.0[tally as usize]
    }

    pub fn add(&mut self, other: &Self) {
        for tally in 0..TALLIES as usize {
            self.0[tally] = self.0[tally].wrapping_add(other.0[tally]);
        }
    }

    #[must_use]
    pub fn plus(mut self, other: Self) -> Self {
        self.add(&other);
        self
    }

    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|tally| self.0[tally].wrapping_sub(other.0[tally])))
    }
}
