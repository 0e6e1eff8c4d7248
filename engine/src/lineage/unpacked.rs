//! The whole lineage as users see it.

use super::tree::{LIVING, NONE};
use super::{LineageTracker, Sample};
use crate::model::genome::Genome;
use crate::model::species_id::SpeciesId;
use crate::scenario::Scenario;

/// The tree of life of a world, as it stands at one tick.
///
/// It holds the living species, the inoculated, those that became established, and their ancestors.
/// The scenario's `[lineage]` table says how many cells make a species established, and sets a
/// budget of extinct species past which the tree is thinned.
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

impl Lineage {
    /// The size of each species' clone: its own cells now, and those of all its descendants.
    pub fn clone_populations(&self) -> Vec<u64> {
        let mut cells: Vec<_> = self.species.iter().map(|taxon| taxon.population).collect();
        for (nth, taxon) in self.species.iter().enumerate().rev() {
            if let Some(parent) = taxon.parent {
                cells[parent] += cells[nth];
            }
        }
        cells
    }
}

/// One species, living or extinct.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Taxon {
    /// Its id, which holds the tick of its origin.
    pub id: SpeciesId,
    /// Its parent's index in [`Lineage::species`], or after thinning that of its nearest ancestor
    /// there. An inoculated species has none.
    pub parent: Option<usize>,
    /// Speciations from the inoculated species to this one.
    pub depth: u64,
    /// Where its first cell was born, unless it was inoculated.
    pub birthplace: Option<[u32; 2]>,
    /// The tick of the first count that found it extinct.
    pub extinct: Option<u64>,
    /// Its cells now.
    pub population: u64,
    /// The most cells that any census found.
    pub peak: u64,
    /// Its clade's index in [`Lineage::clades`].
    pub clade: usize,
    /// Its genome.
    pub genome: Genome,
}

/// A species that became common, and its descendants, but for those in clades of their own.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Clade {
    /// An inoculated organism's name, or an invented one.
    pub name: String,
    /// Red, green and blue, near those of the clade that it split from.
    pub colour: [u8; 3],
    /// That clade's index in [`Lineage::clades`], which may be later than its own.
    pub parent: Option<usize>,
    /// Its first species' index in [`Lineage::species`], unless pruning has left none of it.
    pub founder: Option<usize>,
    /// The tick in which it arose, or for an inoculated organism that of the first sample with it.
    pub born: u64,
    /// Its cells now.
    pub population: u64,
    /// The most cells that any census found.
    pub peak: u64,
}

impl LineageTracker {
    /// `populations` must be those of the last collection.
    pub fn into_lineage(self, scenario: &Scenario, populations: &[u32]) -> Lineage {
        let width = scenario.size.width();
        let mut clades = self.unpack_clades();
        let mut species = Vec::<Taxon>::with_capacity(self.tree.len());
        for (node, index, slot) in self.sorted_nodes() {
            let parent = (node.parent != NONE).then_some(node.parent as usize);
            let inherited = parent.map(|parent| species[parent].clade);
            let clade = inherited
                .filter(|_| node.starts_clade == NONE)
                .unwrap_or(node.starts_clade as usize);
            clades[clade].founder.get_or_insert(species.len());
            let extinct = (node.extinct != LIVING).then_some(node.extinct.min(self.collected_at));
            let population = slot.map_or(0, |slot| populations[slot].into());
            clades[clade].population += population;
            species.push(Taxon {
                id: node.id(),
                parent,
                depth: node.depth.into(),
                birthplace: parent.map(|_| [node.position % width, node.position / width]),
                extinct,
                population,
                peak: node.peak.into(),
                clade,
                genome: Genome::of(&self.tree.species(index), &scenario.declarations),
            });
        }
        Lineage { species, clades, samples: self.history.samples, thinned: self.tree.thinned }
    }

    pub(super) fn parent_clade(&self, clade: usize) -> Option<usize> {
        let founder = Some(self.clades.0[clade].founder).filter(|&founder| founder != NONE)?;
        self.tree.clade_of(self.tree[founder].parent, 0).map(|parent| parent as usize)
    }

    /// Every clade, with `founder` and `population` left for the caller to fill.
    pub(super) fn unpack_clades(&self) -> Vec<Clade> {
        (0..self.clades.0.len()).map(|clade| self.unpack_clade(clade)).collect()
    }

    fn unpack_clade(&self, clade: usize) -> Clade {
        let record = &self.clades.0[clade];
        let first_seen = || {
            let holds = |sample: &&Sample| sample.clades.iter().any(|&(nth, _)| nth == clade);
            self.history.samples.iter().find(holds).map_or(0, |sample| sample.tick)
        };
        Clade {
            name: record.name.clone(),
            colour: record.rgb(),
            parent: self.parent_clade(clade),
            founder: None,
            born: if record.founder == NONE {
                first_seen()
            } else {
                self.tree[record.founder].born
            },
            population: 0,
            peak: record.peak.into(),
        }
    }
}
