//! The tree of life, as the host keeps it from census to census.
//!
//! The tree holds every species that matters, clades group them for people, and the history samples
//! both through time. None of it reaches the world, and all of it is the same on every backend.

mod clades;
mod history;
mod layout;
mod names;
mod outline;
mod restore;
mod tracer;
mod tree;
mod view;

use self::clades::Clades;
pub(crate) use self::clades::{Group, MOST_CLADES};
pub(crate) use self::history::History;
pub use self::history::Sample;
pub use self::layout::{Band, CladeLayout};
use self::outline::Ranking;
pub use self::outline::{Ancestor, Outline};
pub(crate) use self::tracer::Tracer;
use self::tree::{LIVING, NONE, Node, Tree};
pub use self::view::{Clade, Lineage, Taxon};
use crate::model::layout::{NO_PARENT, Newcomer, RESERVED_SLOTS, Species};
use crate::scenario::{Pruning, Scenario};
use crate::statistics::Statistics;

/// What every census needs of a species, by slot, so that it seldom touches the tree. An organism
/// keeps its own even while it is extinct.
#[derive(Clone, Copy)]
struct Holder {
    /// [`NONE`] for a free slot.
    node: u32,
    peak: u32,
    clade: u32,
    site: u32,
}

impl Holder {
    const FREE: Self = Self { node: NONE, peak: 0, clade: NONE, site: NONE };
}

/// What a [collection](crate::backend::table) found, beside its newcomers.
pub(crate) struct Collection {
    pub tick: u64,
    /// The cells in each slot.
    pub heads: Vec<u32>,
    /// Its figures, if it was a census.
    pub census: Option<Statistics>,
}

#[derive(Clone, Default)]
pub(crate) struct Genealogy {
    tree: Tree,
    holders: Vec<Holder>,
    clades: Clades,
    history: History,
    ranking: Ranking,
    /// It knows every species that was born up to this tick.
    pub collected: u64,
}

impl Genealogy {
    /// One that is no census only does early what the next census would do, so that the tree never
    /// shows whether there was one.
    pub fn update(&mut self, scenario: &Scenario, found: &Collection, newcomers: &[Newcomer]) {
        let (Pruning { established, budget }, heads) = (scenario.lineage, &found.heads[..]);
        self.collected = found.tick;
        self.holders.resize(heads.len(), Holder::FREE);
        self.admit_all(scenario, heads, newcomers);
        let Some(census) = &found.census else {
            let next_census = (found.tick + 1).next_multiple_of(scenario.census_interval);
            return self.bury_mutants(heads, next_census, established);
        };
        self.holders.iter_mut().zip(heads).for_each(|(own, &cells)| own.peak = own.peak.max(cells));
        self.bury_founders(heads, census.tick);
        self.bury_mutants(heads, census.tick, established);
        self.found_clades(heads, census.population, established);
        self.merge_clades(budget);
        self.tree.thin(budget);
        self.rank(census.tick, heads);
        let cells = self.count_clades(heads);
        self.history.add(Sample::of(census, cells), scenario.census_interval);
    }

    fn bury_founders(&mut self, heads: &[u32], tick: u64) {
        for (holder, &cells) in self.holders.iter().zip(heads).take(RESERVED_SLOTS as usize) {
            if cells == 0 && holder.node != NONE && self.tree[holder.node].extinct == LIVING {
                self.tree.bury([(holder.node, holder.peak)].into_iter(), tick, 0);
            }
        }
    }

    fn bury_mutants(&mut self, heads: &[u32], tick: u64, established: u32) {
        // Listed first, so that many of the tree's cache misses are waited for at once.
        let mut gone = Vec::new();
        for (holder, &cells) in self.holders.iter_mut().zip(heads).skip(RESERVED_SLOTS as usize) {
            if (cells == 0) & (holder.node != NONE) {
                gone.push(std::mem::replace(holder, Holder::FREE));
            }
        }
        self.tree.bury(gone.iter().map(|gone| (gone.node, gone.peak)), tick, established);
    }

    /// The order of the list reaches only the indices of nodes, which nothing outside sees.
    fn admit_all(&mut self, scenario: &Scenario, heads: &[u32], newcomers: &[Newcomer]) {
        let is_founder = |newcomer: &&Newcomer| newcomer.origin.parent == NO_PARENT;
        let mut founders: Vec<_> = newcomers.iter().filter(is_founder).collect();
        founders.sort_unstable_by_key(|new| (new.origin.born(), new.origin.position, new.slot));
        founders.into_iter().for_each(|founder| self.admit_founder(scenario, founder));

        let mutants = || newcomers.iter().filter(|newcomer| !is_founder(newcomer));
        let mut matters: Vec<_> = heads.iter().map(|&cells| cells > 0).collect();
        mutants().for_each(|mutant| matters[mutant.origin.parent as usize] = true);
        // Half of them have come and gone with no descendant, and would be pruned at once.
        let keeps_all = scenario.lineage.established == 0;
        let mut waiting = Vec::new();
        for mutant in mutants().filter(|new| keeps_all || matters[new.slot as usize]) {
            match self.holders[mutant.origin.parent as usize].node {
                NONE => waiting.push(mutant),
                _ => self.admit_mutant(mutant),
            }
        }
        waiting.sort_unstable_by_key(|mutant| mutant.origin.born());
        waiting.into_iter().for_each(|mutant| self.admit_mutant(mutant));
    }

    fn admit_founder(&mut self, scenario: &Scenario, founder: &Newcomer) {
        let known = self.holders[founder.slot as usize].node;
        if known != NONE && self.tree[known].id() == founder.origin.id() {
            return self.tree.revive(known);
        }
        let clade = self.clades.of_organism(scenario, founder.species.founder);
        self.admit(founder, Holder { clade, ..Holder::FREE }, clade);
    }

    /// Its parent's slot has not been freed since its birth, so it still names the parent.
    fn admit_mutant(&mut self, mutant: &Newcomer) {
        self.admit(mutant, self.holders[mutant.origin.parent as usize], NONE);
    }

    fn admit(
        &mut self,
        &Newcomer { species, origin, slot, .. }: &Newcomer,
        parent: Holder,
        founds: u32,
    ) {
        let node = self.tree.add(Node {
            born: origin.born(),
            extinct: LIVING,
            species: Species { taken: 0, ..species },
            site: origin.site,
            position: origin.position,
            parent: parent.node,
            founds,
            ..Node::default()
        });
        self.holders[slot as usize] =
            Holder { node, peak: 0, clade: parent.clade, site: origin.site };
    }

    /// Every node with parents before children, and with indices that count in that order. Those
    /// that hold a slot come with it.
    fn in_order(&self) -> impl ExactSizeIterator<Item = (Node, Option<usize>)> {
        let order = self.tree.order();
        let [mut places, mut slots] = [(); 2].map(|()| vec![NONE; self.tree.capacity()]);
        (0..).zip(&order).for_each(|(place, &index)| places[index as usize] = place);
        let held = (0..).zip(&self.holders).filter(|(_, holder)| holder.node != NONE);
        held.for_each(|(slot, holder)| slots[holder.node as usize] = slot);
        order.into_iter().map(move |index| {
            let (node, slot) = (self.tree[index], slots[index as usize]);
            let slot = (slot != NONE).then_some(slot as usize);
            let peak = slot.map_or(node.peak, |slot| self.holders[slot].peak);
            let parent = places.get(node.parent as usize).copied().unwrap_or(NONE);
            (Node { parent, peak, ..node }, slot)
        })
    }
}
