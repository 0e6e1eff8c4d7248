//! The lineage, unpacked for people.

use super::tree::{LIVING, NONE};
use super::{Genealogy, Sample};
use crate::model::genome::Genome;
use crate::model::species_id::SpeciesId;
use crate::scenario::Scenario;

/// The tree of life of a world, as it stands at one tick.
///
/// It holds the living species, the inoculated, those that became established, and their ancestors.
/// The scenario's `[lineage]` table says how many cells that takes, and sets a budget past which it is thinned.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lineage {
    /// In the order of their ids, so that parents come before their children.
    pub species: Vec<Taxon>,
    /// In the order in which they were named.
    pub clades: Vec<Clade>,
    /// Up to 512 evenly spaced censuses, and then this moment.
    pub samples: Vec<Sample>,
    /// Species that were dropped to keep within the budget. While it is zero, every parent is exact.
    pub thinned: u64,
}

/// One species, living or extinct.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Taxon {
    /// Its id, which holds the tick of its origin.
    pub id: SpeciesId,
    /// Its parent's place in [`Lineage::species`], or after thinning that of its nearest ancestor
    /// there. An inoculated species has none.
    pub parent: Option<usize>,
    /// Speciations from the inoculated species to this one.
    pub depth: u64,
    /// Where its first cell was born, unless it was inoculated.
    pub birthplace: Option<[u32; 2]>,
    /// The tick of the first count that found it gone.
    pub extinct: Option<u64>,
    /// Its cells now.
    pub population: u64,
    /// The most cells that any census found.
    pub peak: u64,
    /// Its clade's place in [`Lineage::clades`].
    pub clade: usize,
    /// Its genome.
    pub genome: Genome,
}

/// A species that came to matter, and its descendants up to the next that did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Clade {
    /// An inoculated organism's name, or a coined one.
    pub name: String,
    /// Red, green and blue, near those of the clade that it split from.
    pub colour: [u8; 3],
    /// That clade's place in [`Lineage::clades`], which may be later than its own.
    pub parent: Option<usize>,
    /// Its first species' place in [`Lineage::species`], unless pruning has left none of it.
    pub founder: Option<usize>,
    /// The tick in which it arose, or for an inoculated organism that of the first sample with it.
    pub born: u64,
    /// Its cells now.
    pub population: u64,
    /// The most cells that any census found.
    pub peak: u64,
}

impl Genealogy {
    /// `heads` are those of the last update.
    pub fn unpack(self, scenario: &Scenario, heads: &[u32]) -> Lineage {
        let width = scenario.size.width();
        let mut clades: Vec<_> = (0..self.clades.0.len()).map(|nth| self.clade(nth)).collect();
        let mut species = Vec::<Taxon>::with_capacity(self.tree.len());
        for (node, slot) in self.in_order() {
            let parent = (node.parent != NONE).then_some(node.parent as usize);
            let inherited = parent.map(|parent| species[parent].clade);
            let clade = inherited.filter(|_| node.founds == NONE).unwrap_or(node.founds as usize);
            clades[clade].founder.get_or_insert(species.len());
            let extinct = (node.extinct != LIVING).then_some(node.extinct.min(self.collected));
            let population = slot.map_or(0, |slot| heads[slot].into());
            clades[clade].population += population;
            species.push(Taxon {
                id: node.id(),
                parent,
                depth: node.depth,
                birthplace: parent.map(|_| [node.position % width, node.position / width]),
                extinct,
                population,
                peak: node.peak.into(),
                clade,
                genome: Genome::of(&node.species),
            });
        }
        Lineage { species, clades, samples: self.history.samples, thinned: self.tree.thinned }
    }
}
