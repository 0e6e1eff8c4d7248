//! The MODES measures of open-ended evolution (Dolson, Vostinar, Wiser and Ofria 2019).
//!
//! The living species are counted at an interval, each with its ancestor in the count before. One
//! *persists* if it has a descendant some counts later.
//!
//! The control is a neutral shadow that starts from each count. It has the run's births and deaths,
//! but they fall on individuals at random. Only which species survive matters, and the chance of that
//! is known (Kendall 1948), so the shadow is drawn and not simulated. The shadows of two counts are
//! independent, so the control has more change and novelty than a neutral run would.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use crate::model::rules::random::hash_combine;
use crate::model::species_id::SpeciesId;

/// The lengths of the persistence filters, in counts.
const FILTERS: [usize; 3] = [1, 4, 16];

/// How open-ended evolution was at one tick, by one persistence filter.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Modes {
    /// The tick at which the genotypes lived.
    pub tick: u64,
    /// Only species with a descendant this many ticks later count. It is 1, 4 or 16 intervals.
    pub filter: u64,
    /// Of the species that did persist.
    pub run: Measures,
    /// Of those that persisted in a neutral shadow of the run.
    pub control: Measures,
}

/// What the genotypes that persist are like.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Measures {
    /// How many there are.
    pub genotypes: u64,
    /// Those that were not among them one interval earlier.
    pub change: u64,
    /// Those that have never been among them.
    pub novelty: u64,
    /// The most sites that one has.
    pub complexity: u64,
    /// The Shannon entropy of their individuals, in bits.
    pub ecology: f64,
}

pub(crate) struct CountedSpecies {
    pub id: SpeciesId,
    /// Its own index in the count before, or its ancestor's.
    pub ancestor: Option<u32>,
    /// At least 1.
    pub individuals: u32,
    pub genotype: u64,
    pub sites: u32,
}

struct Count {
    tick: u64,
    /// Of individuals, since the start.
    births: u64,
    individuals: u64,
    species: Vec<CountedSpecies>,
}

/// The genotypes that have persisted.
#[derive(Default)]
struct Record {
    last: BTreeSet<u64>,
    ever: HashSet<u64>,
}

#[derive(Default)]
struct Filtered {
    run: Record,
    control: Record,
    rows: Vec<Modes>,
}

pub(crate) struct ModesTracker {
    pub interval: u64,
    /// The latest first, as far back as the longest filter.
    counts: VecDeque<Count>,
    filtered: [Filtered; FILTERS.len()],
}

impl Record {
    fn measure<'a>(&mut self, persistent: impl Iterator<Item = &'a CountedSpecies>) -> Measures {
        let (mut individuals, mut complexity) = (BTreeMap::new(), 0);
        for species in persistent {
            *individuals.entry(species.genotype).or_insert(0.0) += f64::from(species.individuals);
            complexity = complexity.max(species.sites.into());
        }
        let all: f64 = individuals.values().sum();
        let ecology =
            individuals.values().fold(0.0, |sum, own| sum + own / all * libm::log2(all / own));
        let now: BTreeSet<_> = individuals.into_keys().collect();
        let measures = Measures {
            genotypes: now.len() as u64,
            change: now.difference(&self.last).count() as u64,
            novelty: now.iter().filter(|&&genotype| self.ever.insert(genotype)).count() as u64,
            complexity,
            ecology,
        };
        self.last = now;
        measures
    }
}

/// Whether each species of the last of these counts has a descendant in the first.
fn survivors(counts: &[Count]) -> Vec<bool> {
    counts.windows(2).fold(vec![true; counts[0].species.len()], |later, pair| {
        let mut earlier = vec![false; pair[1].species.len()];
        let living = pair[0].species.iter().zip(later).filter(|&(_, survives)| survives);
        living
            .filter_map(|(species, _)| species.ancestor)
            .for_each(|it| earlier[it as usize] = true);
        earlier
    })
}

/// The chance that an individual of the last of these counts has a descendant in the first, if all
/// are equally likely to give birth and to die.
fn neutral_survival(counts: &[Count]) -> f64 {
    let first = counts[counts.len() - 1].individuals as f64;
    let losses = counts.windows(2).map(|pair| {
        let [after, before] = [&pair[0], &pair[1]].map(|count| count.individuals as f64);
        let deaths =
            (pair[0].births.saturating_sub(pair[1].births) as f64 + before - after).max(0.0);
        if after * before > 0.0 { deaths * first / (before * after) } else { f64::INFINITY }
    });
    1.0 / (1.0 + losses.sum::<f64>())
}

/// Draws the species that persist, if each individual has this chance. The shadow is as large as
/// the run, so until one is drawn, the chances are those given that some species yet to come persists.
fn neutral_survivors(
    count: &Count,
    chance: f64,
    key: u64,
) -> impl Iterator<Item = &CountedSpecies> {
    let any_of = move |individuals: u64| 1.0 - libm::pow(1.0 - chance, individuals as f64);
    let (mut left, mut has_drawn) = (count.individuals, false);
    count.species.iter().filter(move |species| {
        let draw = (hash_combine(key, species.id.number()) >> 11) as f64 / (1_u64 << 53) as f64;
        let given = if has_drawn { 1.0 } else { any_of(left) };
        let persists = draw * given < any_of(species.individuals.into());
        (left, has_drawn) = (left - u64::from(species.individuals), has_drawn || persists);
        persists
    })
}

impl ModesTracker {
    pub fn new(interval: u64) -> Self {
        Self { interval, counts: VecDeque::new(), filtered: Default::default() }
    }

    pub fn rows(&self) -> impl Iterator<Item = Modes> {
        self.filtered.iter().flat_map(|filtered| filtered.rows.iter().copied())
    }

    /// Takes the next count. `births` are those of individuals, since the start.
    pub fn add(&mut self, tick: u64, births: u64, species: Vec<CountedSpecies>) {
        let individuals = species.iter().map(|species| u64::from(species.individuals)).sum();
        self.counts.truncate(FILTERS[FILTERS.len() - 1]);
        self.counts.push_front(Count { tick, births, individuals, species });
        let counts = &*self.counts.make_contiguous();
        for (length, filtered) in FILTERS.into_iter().zip(&mut self.filtered) {
            let Some(window @ [.., then]) = counts.get(..=length) else { break };
            let lives = then.species.iter().zip(survivors(window));
            let run = filtered.run.measure(lives.filter_map(|(it, lives)| lives.then_some(it)));
            let key = hash_combine(then.tick, tick);
            let lucky = neutral_survivors(then, neutral_survival(window), key);
            let control = filtered.control.measure(lucky);
            filtered.rows.push(Modes { tick: then.tick, filter: tick - then.tick, run, control });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each species is its ancestor, its individuals and its genotype, which is also its sites.
    fn add(tracker: &mut ModesTracker, tick: u64, species: &[(u32, u32, u32)]) {
        let counted = |&(ancestor, individuals, sites): &(u32, u32, u32)| CountedSpecies {
            id: SpeciesId { born: tick, site: sites.into() },
            ancestor: Some(ancestor).filter(|_| tick > 0),
            individuals,
            genotype: sites.into(),
            sites,
        };
        tracker.add(tick, 0, species.iter().map(counted).collect());
    }

    #[test]
    fn only_ancestors_of_the_living_count() {
        let mut tracker = ModesTracker::new(10);
        add(&mut tracker, 0, &[(0, 2, 1), (0, 2, 2), (0, 4, 9)]);
        add(&mut tracker, 10, &[(0, 1, 1), (1, 3, 3), (1, 4, 3)]);
        add(&mut tracker, 20, &[(1, 4, 3), (2, 4, 1)]);
        add(&mut tracker, 30, &[(0, 4, 3), (1, 4, 1)]);
        add(&mut tracker, 40, &[(1, 8, 1)]);
        let found = tracker.rows().map(|Modes { tick, filter, run, .. }| {
            (tick, filter, [run.genotypes, run.change, run.novelty, run.complexity], run.ecology)
        });
        let expected = [
            (0, 10, [2, 2, 2, 2], 1.0),
            (10, 10, [1, 1, 1, 3], 0.0),
            (20, 10, [2, 1, 0, 3], 1.0),
            (30, 10, [1, 0, 0, 1], 0.0),
            (0, 40, [1, 1, 1, 2], 0.0),
        ];
        assert_eq!(found.collect::<Vec<_>>(), expected);
        // With no birth and no death, the shadow loses nothing.
        assert_eq!(tracker.rows().last().map(|row| row.control.genotypes), Some(3));
    }
}
