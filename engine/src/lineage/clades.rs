//! Grouping species into clades.
//!
//! Each inoculated organism has a clade. A species that comes to matter founds another, and takes its
//! descendants with it. Every species belongs to the clade of its nearest such ancestor.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::tree::NONE;
use super::{Genealogy, names};
use crate::scenario::Scenario;

/// A founder holds at least one in this many of all cells.
const LEAST_SHARE: u64 = 1000;
/// It is among this many of the most numerous, or else has a new value of a stepwise trait.
const LEADING: usize = 12;
/// Beside those of organisms.
pub const MOST_CLADES: u32 = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    /// Degrees round the colour wheel.
    pub hue: u32,
    pub shade: u32,
    pub physiology: u32,
    pub peak: u32,
    /// Set for an organism's own clade, which has each of its inoculations as a root.
    pub organism: Option<u32>,
    /// Otherwise, its founder's node.
    #[serde(skip)]
    pub founder: u32,
}

#[derive(Clone, Default)]
pub struct Clades(pub Vec<Group>);

impl Clades {
    /// A hue and a shade that no clade has.
    pub fn colour_near(&self, wanted: (u32, u32)) -> (u32, u32) {
        let taken: Vec<_> = self.0.iter().map(|group| names::rgb(group.hue, group.shade)).collect();
        names::colour_apart(wanted, &taken)
    }

    pub fn of_organism(&mut self, scenario: &Scenario, organism: u32) -> u32 {
        let found = self.0.iter().position(|group| group.organism == Some(organism));
        found.unwrap_or_else(|| {
            let sown = &scenario.organisms[organism as usize];
            let (hue, shade) = self.colour_near((names::first_hue(organism), 1));
            self.0.push(Group {
                name: sown.name.clone(),
                hue,
                shade,
                physiology: sown.genome.species().physiology,
                peak: 0,
                organism: Some(organism),
                founder: NONE,
            });
            self.0.len() - 1
        }) as u32
    }
}

impl Genealogy {
    pub(super) fn found_clades(&mut self, heads: &[u32], population: u64, established: u32) {
        let least = (population.div_ceil(LEAST_SHARE) as u32).max(established).max(1);
        let numerous = heads.iter().enumerate().filter(|&(_, &cells)| cells >= least);
        let mut candidates: Vec<_> = numerous
            .map(|(slot, &cells)| (Reverse(cells), self.tree[self.holders[slot].node].id(), slot))
            .collect();
        candidates.sort_unstable();

        let mut split = vec![false; self.clades.0.len()];
        let mut earliest = u64::MAX;
        for (rank, (Reverse(peak), id, slot)) in candidates.into_iter().enumerate() {
            let holder = self.holders[slot];
            let node = self.tree[holder.node];
            // An ancestor may have founded one a moment ago.
            let clade = self.tree.clade_from(holder.node, earliest).unwrap_or(holder.clade);
            let parent = &self.clades.0[clade as usize];
            if node.founds != NONE
                || (rank >= LEADING && node.species.physiology == parent.physiology)
            {
                continue;
            }
            let (hue, shade) =
                self.clades.colour_near(names::inherit_colour(id, parent.hue, parent.shade));
            let name = names::coin(id, |name| self.clades.0.iter().any(|group| group.name == name));
            self.tree[holder.node].founds = self.clades.0.len() as u32;
            let physiology = node.species.physiology;
            self.clades.0.push(Group {
                name,
                hue,
                shade,
                physiology,
                peak,
                organism: None,
                founder: holder.node,
            });
            split[holder.clade as usize] = true;
            earliest = earliest.min(node.born);
        }
        if earliest == u64::MAX {
            return;
        }
        for holder in
            self.holders.iter_mut().filter(|holder| split.get(holder.clade as usize) == Some(&true))
        {
            holder.clade = self.tree.clade_from(holder.node, earliest).unwrap_or(holder.clade);
        }
    }

    /// The cells in each clade, not counting those that descend from it.
    pub(super) fn cells_by_clade(&self, heads: &[u32]) -> Vec<u32> {
        // The last place takes the free slots.
        let mut cells = vec![0; self.clades.0.len() + 1];
        for (holder, &heads) in self.holders.iter().zip(heads) {
            cells[(holder.clade as usize).min(self.clades.0.len())] += heads;
        }
        cells.pop();
        cells
    }

    /// The same at a census, which notes the peaks.
    pub(super) fn count_clades(&mut self, heads: &[u32]) -> Vec<u32> {
        let cells = self.cells_by_clade(heads);
        self.clades
            .0
            .iter_mut()
            .zip(&cells)
            .for_each(|(group, &cells)| group.peak = group.peak.max(cells));
        cells
    }

    /// When there are too many, a quarter of them rejoin their parents, with their past. The extinct
    /// go first, and among equals those with the lowest peaks.
    pub(super) fn merge_clades(&mut self, budget: u32) {
        let most = MOST_CLADES.min(budget / 8) as usize;
        let groups = &self.clades.0;
        let mut evolved: Vec<_> =
            (0..groups.len()).filter(|&clade| groups[clade].organism.is_none()).collect();
        if evolved.len() <= most {
            return;
        }
        let mut alive = vec![false; groups.len()];
        self.holders
            .iter()
            .filter(|holder| holder.node != NONE)
            .for_each(|holder| alive[holder.clade as usize] = true);
        evolved.sort_by_key(|&clade| (alive[clade], groups[clade].peak));
        let mut merged = vec![false; groups.len()];
        evolved[..evolved.len() - most * 3 / 4].iter().for_each(|&clade| merged[clade] = true);

        let mut numbers = vec![NONE; groups.len()];
        (0..)
            .zip((0..groups.len()).filter(|&clade| !merged[clade]))
            .for_each(|(number, clade)| numbers[clade] = number);
        self.tree.renumber_clades(&numbers);
        let heir = |(group, &number): (&Group, &u32)| match number {
            NONE => self.tree.clade_from(group.founder, 0).unwrap_or_default(),
            kept => kept,
        };
        let heirs: Vec<_> = groups.iter().zip(&numbers).map(heir).collect();
        for holder in self.holders.iter_mut().filter(|holder| holder.node != NONE) {
            holder.clade = heirs[holder.clade as usize];
        }
        self.history.regroup(&heirs);
        let mut merged = merged.into_iter();
        self.clades.0.retain(|_| merged.next() == Some(false));
    }
}
