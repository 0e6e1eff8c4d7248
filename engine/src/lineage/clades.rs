//! Grouping species into clades.
//!
//! Each inoculated organism has a clade. A species that becomes common founds a new one, which its
//! descendants join. So every species is in the clade of its nearest ancestor that founded one.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::tree::NONE;
use super::{LineageTracker, names};
use crate::common::sort::sort_by_number;
use crate::scenario::Scenario;

/// To found a clade, a species needs at least one in this many of all cells.
const MIN_SHARE_DIVISOR: u64 = 1000;
/// It must also be among this many of the most numerous, or differ from its clade in physiology.
const MAX_FOUNDER_RANK: usize = 12;
/// The limit on evolved clades. Those of organisms do not count.
pub const MAX_CLADES: u32 = 1000;

/// A clade as the tracker keeps it and snapshots hold it. Users see a [`Clade`](super::Clade).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CladeRecord {
    pub name: String,
    /// Degrees round the colour wheel.
    pub hue: u32,
    pub shade: u32,
    pub physiology: u32,
    pub peak: u32,
    /// Set for an organism's own clade, which has each of its inoculations as a root.
    pub organism: Option<u32>,
    /// For an evolved clade, the node of its first species.
    #[serde(skip)]
    pub founder: u32,
}

impl CladeRecord {
    pub fn rgb(&self) -> [u8; 3] {
        names::rgb(self.hue, self.shade)
    }
}

#[derive(Clone, Default)]
pub struct Clades(pub Vec<CladeRecord>);

/// With their founders, which a file leaves out.
#[cfg(feature = "wire")]
impl Serialize for Clades {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().map(|record| (record, record.founder)))
    }
}

#[cfg(feature = "wire")]
impl<'de> Deserialize<'de> for Clades {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let records = Vec::<(CladeRecord, u32)>::deserialize(from)?.into_iter();
        Ok(Self(records.map(|(record, founder)| CladeRecord { founder, ..record }).collect()))
    }
}

impl Clades {
    /// The hue and shade nearest to `wanted` that no clade has.
    pub fn colour_near(&self, wanted: (u32, u32)) -> (u32, u32) {
        let taken: Vec<_> = self.0.iter().map(CladeRecord::rgb).collect();
        names::distinct_colour(wanted, &taken)
    }

    /// The number of an organism's clade, which is added on first use.
    pub fn of_organism(&mut self, scenario: &Scenario, organism: u32) -> u32 {
        let existing = self.0.iter().position(|record| record.organism == Some(organism));
        existing.unwrap_or_else(|| {
            let inoculated = &scenario.organisms[organism as usize];
            let (hue, shade) = self.colour_near(names::organism_colour(organism));
            self.0.push(CladeRecord {
                name: inoculated.name.clone(),
                hue,
                shade,
                physiology: inoculated.genome.physiology().0,
                peak: 0,
                organism: Some(organism),
                founder: NONE,
            });
            self.0.len() - 1
        }) as u32
    }
}

impl LineageTracker {
    /// Starts a clade at each species that qualifies, and moves its living descendants into it.
    pub(super) fn start_clades(&mut self, populations: &[u32], population: u64, established: u32) {
        let min_cells = (population.div_ceil(MIN_SHARE_DIVISOR) as u32).max(established).max(1);
        let numerous = populations.iter().enumerate().filter(|&(_, &cells)| cells >= min_cells);
        let mut candidates: Vec<_> = numerous
            .map(|(slot, &cells)| (Reverse(cells), self.tree[self.by_slot[slot].node].id(), slot))
            .collect();
        candidates.sort_unstable();

        let mut was_split = vec![false; self.clades.0.len()];
        let mut earliest = u64::MAX;
        for (rank, (Reverse(peak), id, slot)) in candidates.into_iter().enumerate() {
            let entry = self.by_slot[slot];
            let node = self.tree[entry.node];
            let physiology = self.tree.species(entry.node).physiology;
            // An ancestor may have founded a clade earlier in this loop.
            let clade = self.tree.clade_of(entry.node, earliest).unwrap_or(entry.clade);
            let parent = &self.clades.0[clade as usize];
            if node.starts_clade != NONE
                || (rank >= MAX_FOUNDER_RANK && physiology == parent.physiology)
            {
                continue;
            }
            let (hue, shade) =
                self.clades.colour_near(names::inherit_colour(id, parent.hue, parent.shade));
            let name = names::invent_name(id, |name| {
                self.clades.0.iter().any(|record| record.name == name)
            });
            self.tree[entry.node].starts_clade = self.clades.0.len() as u32;
            self.clades.0.push(CladeRecord {
                name,
                hue,
                shade,
                physiology,
                peak,
                organism: None,
                founder: entry.node,
            });
            was_split[entry.clade as usize] = true;
            earliest = earliest.min(node.born);
        }
        if earliest == u64::MAX {
            return;
        }
        for entry in &mut self.by_slot {
            if was_split.get(entry.clade as usize) == Some(&true) {
                entry.clade = self.tree.clade_of(entry.node, earliest).unwrap_or(entry.clade);
            }
        }
    }

    /// The cells in each clade, not counting those of the clades that descend from it.
    pub(super) fn cells_by_clade(&self, populations: &[u32]) -> Vec<u32> {
        // An extra entry takes the free slots, which spares a branch.
        let mut cells = vec![0_u32; self.clades.0.len() + 1];
        for (entry, &population) in self.by_slot.iter().zip(populations) {
            let sum = &mut cells[(entry.clade as usize).min(self.clades.0.len())];
            *sum = sum.saturating_add(population);
        }
        cells.pop();
        cells
    }

    /// Like [`Self::cells_by_clade`], and also updates the peaks.
    pub(super) fn count_clades(&mut self, populations: &[u32]) -> Vec<u32> {
        let cells = self.cells_by_clade(populations);
        for (record, &cells) in self.clades.0.iter_mut().zip(&cells) {
            record.peak = record.peak.max(cells);
        }
        cells
    }

    /// Past the limit, merges a quarter of the evolved clades into their parents, in the history
    /// too. Extinct clades are merged first, and then those with the lowest peaks.
    pub(super) fn merge_clades(&mut self, budget: u32) {
        let limit = MAX_CLADES.min(budget / 8) as usize;
        let records = &self.clades.0;
        let mut evolved: Vec<_> =
            (0..records.len()).filter(|&clade| records[clade].organism.is_none()).collect();
        if evolved.len() <= limit {
            return;
        }
        let mut alive = vec![false; records.len()];
        for entry in self.by_slot.iter().filter(|entry| entry.node != NONE) {
            alive[entry.clade as usize] = true;
        }
        sort_by_number(&mut evolved, |&clade| {
            u64::from(alive[clade]) << 32 | u64::from(records[clade].peak)
        });
        let mut merged = vec![false; records.len()];
        evolved[..evolved.len() - limit * 3 / 4].iter().for_each(|&clade| merged[clade] = true);

        let mut kept_numbers = vec![NONE; records.len()];
        (0..)
            .zip((0..records.len()).filter(|&clade| !merged[clade]))
            .for_each(|(number, clade)| kept_numbers[clade] = number);
        self.tree.renumber_clades(&kept_numbers);
        let new_number = |(record, &number): (&CladeRecord, &u32)| match number {
            NONE => self.tree.clade_of(record.founder, 0).unwrap_or_default(),
            kept => kept,
        };
        let new_numbers: Vec<_> = records.iter().zip(&kept_numbers).map(new_number).collect();
        for entry in self.by_slot.iter_mut().filter(|entry| entry.node != NONE) {
            entry.clade = new_numbers[entry.clade as usize];
        }
        self.history.renumber_clades(&new_numbers);
        let mut merged = merged.into_iter();
        self.clades.0.retain(|_| merged.next() == Some(false));
    }
}
