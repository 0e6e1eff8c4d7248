//! What a window shows of the lineage as it grows. None of it copies the tree.

use std::cmp::Reverse;

use super::tree::{LIVING, NONE};
use super::{Clade, Genealogy, Sample, names};
use crate::model::genome::Genome;
use crate::model::layout::{RESERVED_SLOTS, Species};
use crate::model::species_id::SpeciesId;
use crate::pictures::colour::hex;
use crate::pictures::lens::LIT;
use crate::scenario::Scenario;
use crate::statistics::Statistics;

/// How many leading species are kept.
const LEADERS: usize = 16;

/// The clades and leading species of a world, as of its last census.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Outline {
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

/// The leaders of an [`Outline`], with its tick and population.
#[derive(Clone, Default)]
pub(super) struct Ranking {
    leaders: Vec<(Ancestor, u64)>,
    tick: u64,
    population: u64,
}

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
    /// Whether the last census found it gone.
    pub extinct: bool,
    /// Its genome.
    pub genome: Genome,
}

impl Genealogy {
    /// Notes the most numerous of the species that it knows.
    pub fn rank(&mut self, tick: u64, heads: &[u32]) {
        self.ranking = self.ranking_of(tick, heads);
    }

    fn ranking_of(&self, tick: u64, heads: &[u32]) -> Ranking {
        let (mut least, mut leading) = (1, Vec::new());
        for (holder, &cells) in self.holders.iter().zip(heads) {
            if cells >= least && holder.node != NONE {
                let entry = (Reverse(cells), self.tree[holder.node].id(), holder.node);
                leading.insert(leading.partition_point(|other| *other < entry), entry);
                leading.truncate(LEADERS);
                least = leading.get(LEADERS - 1).map_or(1, |(cells, ..)| cells.0);
            }
        }
        let leader = |(Reverse(cells), _, node)| (self.ancestor(node), u64::from(cells));
        let population = heads.iter().copied().map(u64::from).sum();
        Ranking { leaders: leading.into_iter().map(leader).collect(), tick, population }
    }

    /// Whether the last collection found a species gone.
    pub fn is_extinct(&self, id: SpeciesId) -> bool {
        let candidates = self.holders.iter().filter(|holder| holder.site == id.site);
        let mut nodes = candidates.map(|holder| &self.tree[holder.node]);
        id.born < self.collected && !nodes.any(|node| node.id() == id && node.extinct == LIVING)
    }

    fn parent_of(&self, clade: usize) -> Option<usize> {
        let founder = Some(self.clades.0[clade].founder).filter(|&founder| founder != NONE)?;
        self.tree.clade_from(self.tree[founder].parent, 0).map(|parent| parent as usize)
    }

    pub(super) fn clade(&self, clade: usize) -> Clade {
        let group = &self.clades.0[clade];
        let first_seen = || {
            let holds = |sample: &&Sample| sample.clades.iter().any(|&(nth, _)| nth == clade);
            self.history.samples.iter().find(holds).map_or(0, |sample| sample.tick)
        };
        Clade {
            name: group.name.clone(),
            colour: names::rgb(group.hue, group.shade),
            parent: self.parent_of(clade),
            founder: None,
            born: if group.founder == NONE { first_seen() } else { self.tree[group.founder].born },
            population: 0,
            peak: group.peak.into(),
        }
    }

    pub fn outline(&self) -> Outline {
        self.outline_of(self.history.samples.clone(), self.ranking.clone())
    }

    /// With a last sample of this moment, which need be no census.
    pub fn outline_at(&self, now: &Statistics, heads: &[u32]) -> Outline {
        let earlier = self.history.samples.iter().filter(|sample| sample.tick < now.tick).cloned();
        let samples = earlier.chain([Sample::of(now, self.cells_by_clade(heads))]).collect();
        self.outline_of(samples, self.ranking_of(now.tick, heads))
    }

    fn outline_of(&self, samples: Vec<Sample>, ranking: Ranking) -> Outline {
        let Ranking { leaders, tick, population } = ranking;
        let mut clades: Vec<_> = (0..self.clades.0.len()).map(|nth| self.clade(nth)).collect();
        for &(clade, cells) in samples.last().map_or(&[][..], |last| &last.clades) {
            clades[clade].population = cells;
        }
        Outline { clades, samples, leaders, tick, population }
    }

    fn ancestor(&self, index: u32) -> Ancestor {
        let (node, clade) = (self.tree[index], self.tree.clade_from(index, 0).unwrap_or_default());
        Ancestor {
            id: node.id(),
            depth: node.depth,
            clade: self.clades.0[clade as usize].name.clone(),
            extinct: node.extinct != LIVING,
            genome: Genome::of(&node.species),
        }
    }

    /// The `young`, who have met no collection, and then the species in `slot` and its ancestors.
    pub fn ancestry(
        &self,
        scenario: &Scenario,
        young: &[(SpeciesId, Species)],
        slot: u32,
        most: usize,
    ) -> Vec<Ancestor> {
        let known = |index: &u32| *index != NONE;
        let first = self.holders.get(slot as usize).map(|holder| holder.node).filter(known);
        let mut line: Vec<_> =
            std::iter::successors(first, |&index| Some(self.tree[index].parent).filter(known))
                .collect();
        line.drain(most.min(line.len().saturating_sub(1))..line.len().saturating_sub(1));
        let mut ancestry: Vec<_> = line.into_iter().map(|index| self.ancestor(index)).collect();
        for (id, species) in young.iter().rev() {
            let founder = || (0, scenario.organisms[species.founder as usize].name.clone());
            let (depth, clade) = (ancestry.first()).map_or_else(founder, |parent| {
                (parent.depth.saturating_add(1), parent.clade.clone())
            });
            let genome = Genome::of(species);
            ancestry.insert(0, Ancestor { id: *id, depth, clade, extinct: false, genome });
        }
        ancestry
    }

    /// The colour of each slot's clade, with [`LIT`] if that is or descends from the one named.
    pub fn tints(&self, scenario: &Scenario, lit: Option<&str>) -> Vec<u32> {
        let groups = &self.clades.0;
        let parents: Vec<_> = (0..groups.len()).map(|clade| self.parent_of(clade)).collect();
        let tint = |clade: usize| {
            let mut line = std::iter::successors(Some(clade), |&clade| parents[clade]);
            let is_lit = line.any(|clade| Some(groups[clade].name.as_str()) == lit);
            hex(names::rgb(groups[clade].hue, groups[clade].shade)) | if is_lit { LIT } else { 0 }
        };
        let by_clade: Vec<_> = (0..groups.len()).map(tint).collect();
        let sown = scenario.organisms.iter().position(|own| Some(own.name.as_str()) == lit);
        let of_slot =
            |(slot, holder): (u32, &super::Holder)| match by_clade.get(holder.clade as usize) {
                Some(&tint) => tint,
                // An organism that is inoculated later will have this.
                None if slot < RESERVED_SLOTS => {
                    let light = if sown == Some(slot as usize) { LIT } else { 0 };
                    hex(names::rgb(names::first_hue(slot), 1)) | light
                }
                None => crate::pictures::tints::UNKNOWN_TINT,
            };
        let unlisted = (self.holders.len()..RESERVED_SLOTS as usize).map(|_| &super::Holder::FREE);
        (0..).zip(self.holders.iter().chain(unlisted)).map(of_slot).collect()
    }
}
