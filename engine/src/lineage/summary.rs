//! A summary of the lineage. It does not copy the tree, so a window can refresh it often.

use std::cmp::Reverse;

use super::tree::{LIVING, NONE};
use super::{Ancestor, Clade, LineageTracker, Sample};
use crate::model::species_id::SpeciesId;
use crate::scenario::Scenario;
use crate::statistics::Statistics;

/// How many leading species are kept.
const LEADERS: usize = 16;

/// The clades and leading species of a world, as of its last census.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LineageSummary {
    /// As in a [`Lineage`](crate::Lineage), but with no `founder`.
    pub clades: Vec<Clade>,
    /// Up to 512 evenly spaced censuses, and the last.
    pub samples: Vec<Sample>,
    /// The 16 most numerous species, each with its cells, and the largest first.
    pub leaders: Vec<(Ancestor, u64)>,
    /// The tick at which the leaders were counted.
    pub tick: u64,
    /// All cells at that tick.
    pub population: u64,
}

/// The leaders of a [`LineageSummary`], with its tick and population.
#[derive(Clone, Default)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Ranking {
    leaders: Vec<(Ancestor, u64)>,
    tick: u64,
    population: u64,
}

impl LineageTracker {
    /// Stores the most numerous species of the tree, for the next summary.
    pub fn update_leaders(&mut self, scenario: &Scenario, tick: u64, populations: &[u32]) {
        self.ranking = self.ranking_of(scenario, tick, populations);
    }

    fn ranking_of(&self, scenario: &Scenario, tick: u64, populations: &[u32]) -> Ranking {
        let (mut least, mut leading) = (1, Vec::new());
        for (entry, &cells) in self.by_slot.iter().zip(populations) {
            if cells >= least && entry.node != NONE {
                let key = (Reverse(cells), self.tree[entry.node].id(), entry.node);
                leading.insert(leading.partition_point(|other| *other < key), key);
                leading.truncate(LEADERS);
                least = leading.get(LEADERS - 1).map_or(1, |(cells, ..)| cells.0);
            }
        }
        let leader = |(Reverse(cells), _, node)| (self.ancestor(scenario, node), u64::from(cells));
        let population = populations.iter().copied().map(u64::from).sum();
        Ranking { leaders: leading.into_iter().map(leader).collect(), tick, population }
    }

    /// Whether the last collection found a species extinct.
    pub fn is_extinct(&self, id: SpeciesId) -> bool {
        let candidates = self.by_slot.iter().filter(|entry| entry.site == id.site as u32);
        let mut nodes = candidates.map(|entry| &self.tree[entry.node]);
        id.born < self.collected_at && !nodes.any(|node| node.id() == id && node.extinct == LIVING)
    }

    pub fn summary(&self) -> LineageSummary {
        self.summary_of(self.history.samples.clone(), self.ranking.clone())
    }

    /// A summary whose last sample is `now`, which may lie between censuses.
    pub fn summary_at(
        &self,
        scenario: &Scenario,
        now: &Statistics,
        populations: &[u32],
    ) -> LineageSummary {
        let earlier = self.history.samples.iter().filter(|sample| sample.tick < now.tick).cloned();
        let samples = earlier.chain([Sample::of(now, self.cells_by_clade(populations))]).collect();
        self.summary_of(samples, self.ranking_of(scenario, now.tick, populations))
    }

    fn summary_of(&self, samples: Vec<Sample>, ranking: Ranking) -> LineageSummary {
        let Ranking { leaders, tick, population } = ranking;
        let mut clades = self.unpack_clades();
        for &(clade, cells) in samples.last().map_or(&[][..], |last| &last.clades) {
            clades[clade].population = cells;
        }
        LineageSummary { clades, samples, leaders, tick, population }
    }
}
