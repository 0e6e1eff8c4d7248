//! The tree of life, as the host keeps it from census to census.
//!
//! The tree holds the species and their parents, clades group them under names and colours, and the
//! history keeps censuses for charts. None of it affects the world, and all backends give the same.

mod ancestry;
mod clade_colours;
mod clades;
#[cfg(feature = "wire")]
pub(crate) mod helper;
mod history;
pub(crate) mod jobs;
mod layout;
mod modes;
mod names;
mod restore;
mod summary;
mod tree;
mod unpacked;
mod worker;

pub use self::ancestry::Ancestor;
use self::clades::Clades;
pub(crate) use self::clades::{CladeRecord, MAX_CLADES};
pub(crate) use self::history::History;
pub use self::history::Sample;
pub use self::layout::{Band, CladeLayout};
pub(crate) use self::modes::{CountedSpecies, ModesTracker};
pub use self::modes::{Measures, Modes};
pub use self::summary::LineageSummary;
use self::summary::Ranking;
use self::tree::{LIVING, NONE, Node, Tree};
pub use self::unpacked::{Clade, Lineage, Taxon};
pub(crate) use self::worker::LineageWorker;
use crate::model::layout::{NO_PARENT, NewSpecies, RESERVED_SLOTS, Species};
use crate::model::rules::collection::ListedSpecies;
use crate::scenario::{Pruning, Scenario};
use crate::statistics::Statistics;

/// The species in one slot of the backend's table. It repeats what every census needs, so that a
/// census seldom reads the tree. An organism keeps its slot even while it is extinct.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SlotEntry {
    /// Its index in the tree, or [`NONE`] for a free slot.
    node: u32,
    peak: u32,
    clade: u32,
    /// The low word of its site.
    site: u32,
    /// What [`LineageTracker::mark_living`] last gave it or its ancestor, or [`NONE`].
    mark: u32,
}

impl SlotEntry {
    const FREE: Self = Self { node: NONE, peak: 0, clade: NONE, site: NONE, mark: NONE };
}

/// The counts of one [collection](crate::backend::table). Its new species are read back later.
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Collection {
    pub tick: u64,
    /// The number of cells in each slot.
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    pub populations: Vec<u32>,
    /// Its statistics, if it was a census.
    pub census: Option<Statistics>,
}

/// The working state of the lineage, which each collection updates. Users see it as a [`Lineage`].
#[derive(Clone, Default)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LineageTracker {
    tree: Tree,
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    by_slot: Vec<SlotEntry>,
    clades: Clades,
    history: History,
    ranking: Ranking,
    /// The tick of the last collection. Every species born up to then has been taken in.
    pub collected_at: u64,
}

impl LineageTracker {
    /// Takes in a collection. One between censuses only does early what the next census would do,
    /// so the result does not depend on how many there are.
    pub fn update(
        &mut self,
        scenario: &Scenario,
        collection: &Collection,
        new_species: &[NewSpecies],
    ) {
        let Pruning { established, budget } = scenario.lineage;
        let populations = &collection.populations[..];
        self.collected_at = collection.tick;
        self.by_slot.resize(populations.len(), SlotEntry::FREE);
        self.add_new_species(scenario, populations, new_species);
        let Some(census) = &collection.census else {
            let next_census = (collection.tick + 1).next_multiple_of(scenario.census_interval);
            return self.mark_extinct_mutants(populations, next_census, established);
        };
        for (entry, &cells) in self.by_slot.iter_mut().zip(populations) {
            entry.peak = entry.peak.max(cells);
        }
        self.mark_extinct_founders(populations, census.tick);
        self.mark_extinct_mutants(populations, census.tick, established);
        self.start_clades(populations, census.population, established);
        self.merge_clades(budget);
        self.tree.thin(budget);
        self.update_leaders(scenario, census.tick, populations);
        let cells = self.count_clades(populations);
        self.history.add(Sample::of(census, cells), scenario.census_interval);
    }

    /// Marks the species in each of these slots with its index among them, which its descendants
    /// inherit. It gives the marks that they had.
    pub fn mark_living(&mut self, slots: &[usize]) -> Vec<Option<u32>> {
        let earlier =
            slots.iter().map(|&slot| Some(self.by_slot[slot].mark).filter(|&it| it != NONE));
        let earlier = earlier.collect();
        self.by_slot.iter_mut().for_each(|entry| entry.mark = NONE);
        (0..).zip(slots).for_each(|(mark, &slot)| self.by_slot[slot].mark = mark);
        earlier
    }

    fn mark_extinct_founders(&mut self, populations: &[u32], tick: u64) {
        for (entry, &cells) in self.by_slot.iter().zip(populations).take(RESERVED_SLOTS as usize) {
            if cells == 0 && entry.node != NONE && self.tree[entry.node].extinct == LIVING {
                self.tree.mark_extinct([(entry.node, entry.peak)].into_iter(), tick, 0);
            }
        }
    }

    fn mark_extinct_mutants(&mut self, populations: &[u32], tick: u64, established: u32) {
        // List them before touching the tree, so that its cache misses overlap.
        let mut extinct = Vec::new();
        for (entry, &cells) in
            self.by_slot.iter_mut().zip(populations).skip(RESERVED_SLOTS as usize)
        {
            if (cells == 0) & (entry.node != NONE) {
                extinct.push(std::mem::replace(entry, SlotEntry::FREE));
            }
        }
        let nodes = extinct.iter().map(|entry| (entry.node, entry.peak));
        self.tree.mark_extinct(nodes, tick, established);
    }

    /// The order of `new_species` affects only the indices of nodes, which are never shown or stored.
    fn add_new_species(
        &mut self,
        scenario: &Scenario,
        populations: &[u32],
        new_species: &[NewSpecies],
    ) {
        let is_founder = |new: &ListedSpecies<'_>| new.entry.origin.parent == NO_PARENT;
        let mut founders: Vec<_> = ListedSpecies::all(new_species).filter(is_founder).collect();
        founders.sort_unstable_by_key(|new| {
            (new.entry.origin.born(), new.entry.origin.position, new.entry.slot)
        });
        founders.into_iter().for_each(|founder| self.add_founder(scenario, founder));

        let mutants = || ListedSpecies::all(new_species).filter(|new| !is_founder(new));
        // About half have already died out with no descendant, and would be pruned at once.
        let mut is_needed: Vec<_> = populations.iter().map(|&cells| cells > 0).collect();
        mutants().for_each(|mutant| is_needed[mutant.entry.origin.parent as usize] = true);
        let keeps_all = scenario.lineage.established == 0;
        // Those whose parents are not in the tree yet are added last, in the order of their ids.
        let mut deferred = Vec::new();
        for mutant in mutants().filter(|new| keeps_all || is_needed[new.entry.slot as usize]) {
            match self.by_slot[mutant.entry.origin.parent as usize].node {
                NONE => deferred.push(mutant),
                _ => self.add_mutant(mutant),
            }
        }
        deferred.sort_by_cached_key(|mutant| mutant.entry.origin.id());
        deferred.into_iter().for_each(|mutant| self.add_mutant(mutant));
    }

    fn add_founder(&mut self, scenario: &Scenario, founder: ListedSpecies<'_>) {
        let known = self.by_slot[founder.entry.slot as usize].node;
        if known != NONE && self.tree[known].id() == founder.entry.origin.id() {
            return self.tree.revive(known);
        }
        let clade = self.clades.of_organism(scenario, founder.species().founder);
        self.add_node(founder, SlotEntry { clade, ..SlotEntry::FREE }, clade);
    }

    /// Only a collection frees slots, so the parent is still in the slot that the mutant recorded.
    fn add_mutant(&mut self, mutant: ListedSpecies<'_>) {
        self.add_node(mutant, self.by_slot[mutant.entry.origin.parent as usize], NONE);
    }

    fn add_node(&mut self, new: ListedSpecies<'_>, parent: SlotEntry, starts_clade: u32) {
        let (&NewSpecies { origin, slot, .. }, species) = (new.entry, new.species());
        let node = self.tree.add(Node {
            born: origin.born(),
            extinct: LIVING,
            core: Species { taken: 0, ..species }.core(),
            site_high: (origin.id().site >> 32) as u32,
            site: origin.site,
            position: origin.position,
            parent: parent.node,
            starts_clade,
            ..Node::default()
        });
        self.tree.set_extensions(node, species.extensions);
        self.by_slot[slot as usize] = SlotEntry { node, peak: 0, site: origin.site, ..parent };
    }

    /// Every node, with its index in the tree, and its slot if it has one. Parents come before
    /// children, and each `parent` is an index in this order.
    fn sorted_nodes(&self) -> impl ExactSizeIterator<Item = (Node, u32, Option<usize>)> {
        let order = self.tree.order();
        let [mut new_indices, mut slots] = [(); 2].map(|()| vec![NONE; self.tree.capacity()]);
        (0..).zip(&order).for_each(|(new_index, &index)| new_indices[index as usize] = new_index);
        let occupied = (0..).zip(&self.by_slot).filter(|(_, entry)| entry.node != NONE);
        occupied.for_each(|(slot, entry)| slots[entry.node as usize] = slot);
        order.into_iter().map(move |index| {
            let (node, slot) = (self.tree[index], slots[index as usize]);
            let slot = (slot != NONE).then_some(slot as usize);
            let peak = slot.map_or(node.peak, |slot| self.by_slot[slot].peak);
            let parent = new_indices.get(node.parent as usize).copied().unwrap_or(NONE);
            (Node { parent, peak, ..node }, index, slot)
        })
    }
}
