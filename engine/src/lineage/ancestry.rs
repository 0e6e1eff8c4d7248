//! The line of descent of one species.

use super::LineageTracker;
use super::tree::{LIVING, NONE};
use crate::model::genome::Genome;
use crate::model::layout::Species;
use crate::model::species_id::SpeciesId;
use crate::scenario::Scenario;

/// A species in a line of descent.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Ancestor {
    /// Its id.
    pub id: SpeciesId,
    /// Speciations from the inoculated species to this one.
    pub depth: u64,
    /// The name of its clade.
    pub clade: String,
    /// Whether the last census found it extinct.
    pub extinct: bool,
    /// Its genome.
    pub genome: Genome,
}

impl LineageTracker {
    pub(super) fn ancestor(&self, scenario: &Scenario, index: u32) -> Ancestor {
        let (node, clade) = (self.tree[index], self.tree.clade_of(index, 0).unwrap_or_default());
        Ancestor {
            id: node.id(),
            depth: node.depth.into(),
            clade: self.clades.0[clade as usize].name.clone(),
            extinct: node.extinct != LIVING,
            genome: Genome::of(&self.tree.species(index), &scenario.declarations),
        }
    }

    /// A line of descent, youngest first: the species born since the last collection, and then the
    /// one in `slot` with its ancestors. Of those from the tree it keeps `limit`, and the root.
    pub fn ancestry(
        &self,
        scenario: &Scenario,
        uncollected: impl DoubleEndedIterator<Item = (SpeciesId, Species)>,
        slot: u32,
        limit: usize,
    ) -> Vec<Ancestor> {
        let known = |index: &u32| *index != NONE;
        let first = self.by_slot.get(slot as usize).map(|entry| entry.node).filter(known);
        let mut line: Vec<_> =
            std::iter::successors(first, |&index| Some(self.tree[index].parent).filter(known))
                .collect();
        let root = line.len().saturating_sub(1);
        line.drain(limit.min(root)..root);
        let mut ancestry: Vec<_> =
            line.into_iter().map(|index| self.ancestor(scenario, index)).collect();
        for (id, species) in uncollected.rev() {
            let founder = || (0, scenario.organisms[species.founder as usize].name.clone());
            let (depth, clade) = (ancestry.first()).map_or_else(founder, |parent| {
                (parent.depth.saturating_add(1), parent.clade.clone())
            });
            let genome = Genome::of(&species, &scenario.declarations);
            ancestry.insert(0, Ancestor { id, depth, clade, extinct: false, genome });
        }
        ancestry
    }
}
