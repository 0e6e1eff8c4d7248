//! Censuses kept for charts, evenly spaced over the whole run.

use std::collections::BTreeMap;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::common::size::Size;
use crate::statistics::{Statistics, Totals};

/// Past this many, every other sample is dropped.
const MAX_SAMPLES: usize = 512;

/// The world at one census.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// Ticks done.
    pub tick: u64,
    /// Living cells.
    pub population: u64,
    /// Species with a living cell.
    pub species: u64,
    /// Cells that can live only on prey.
    pub hunters: u64,
    /// Everything that had happened since the start.
    pub totals: Totals,
    /// Each living clade, by its index in [`Lineage::clades`](crate::Lineage::clades), and its cells.
    /// Those of the clades that descend from it are not included.
    pub clades: Vec<(usize, u64)>,
    /// The number in each column of [`Survey::declared`](crate::Survey::declared), if it had one.
    #[serde(default)]
    pub declared: Vec<Option<f64>>,
    /// The mean and the standard deviation of each of [`Survey::traits`](crate::Survey::traits). It is
    /// empty if there was no cell, or if the sample is from a file that lacks them.
    #[serde(default)]
    pub traits: Vec<[f64; 2]>,
}

// No figure is NaN.
impl Eq for Sample {}

/// Files leave out `declared` and `traits` if they are empty. A binary format cannot.
impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { tick, population, species, hunters, totals, clades, declared, traits } = self;
        let has_declared = !declared.is_empty() || !to.is_human_readable();
        let has_traits = !traits.is_empty() || !to.is_human_readable();
        let len = 6 + usize::from(has_declared) + usize::from(has_traits);
        let mut fields = to.serialize_struct("Sample", len)?;
        fields.serialize_field("tick", tick)?;
        fields.serialize_field("population", population)?;
        fields.serialize_field("species", species)?;
        fields.serialize_field("hunters", hunters)?;
        fields.serialize_field("totals", totals)?;
        fields.serialize_field("clades", clades)?;
        if has_declared {
            fields.serialize_field("declared", declared)?;
        }
        if has_traits {
            fields.serialize_field("traits", traits)?;
        }
        fields.end()
    }
}

impl Sample {
    pub(super) fn of(census: &Statistics, clades: Vec<u32>) -> Self {
        let clades = clades.into_iter().map(u64::from).enumerate();
        Self {
            tick: census.tick,
            population: census.population,
            species: census.species,
            hunters: census.hunters,
            totals: census.totals,
            clades: clades.filter(|&(_, cells)| cells > 0).collect(),
            declared: census.declared.iter().map(|(_, figure)| figure.number()).collect(),
            traits: (census.traits.iter().filter(|_| census.population > 0))
                .map(|spread| [spread.mean, spread.deviation])
                .collect(),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// The last is always the latest, whether or not it falls on the spacing.
    pub samples: Vec<Sample>,
    /// How many times the spacing has doubled.
    halvings: u32,
}

impl History {
    pub fn add(&mut self, sample: Sample, census_interval: u64) {
        let on_spacing = |tick: u64, halvings: u32| {
            tick.is_multiple_of(census_interval)
                && (tick / census_interval).trailing_zeros() >= halvings
        };
        self.samples
            .pop_if(|last| last.tick == sample.tick || !on_spacing(last.tick, self.halvings));
        if self.samples.len() >= MAX_SAMPLES {
            self.halvings = self.halvings.saturating_add(1);
            self.samples.retain(|kept| on_spacing(kept.tick, self.halvings));
        }
        self.samples.push(sample);
    }

    /// Whether it is within its limits, and refers only to the first `clades` clades.
    pub fn is_valid(&self, clades: usize) -> bool {
        let mut counts = self.samples.iter().flat_map(|sample| &sample.clades);
        self.samples.len() <= MAX_SAMPLES
            && counts.all(|&(clade, cells)| clade < clades && cells <= Size::MAX_AREA)
    }

    /// Gives each clade its new number. Clades that get the same number have their cells added up.
    pub fn renumber_clades(&mut self, new_numbers: &[u32]) {
        for sample in &mut self.samples {
            let mut merged = BTreeMap::new();
            for &(clade, cells) in &sample.clades {
                *merged.entry(new_numbers[clade] as usize).or_default() += cells;
            }
            sample.clades = merged.into_iter().collect();
        }
    }
}
