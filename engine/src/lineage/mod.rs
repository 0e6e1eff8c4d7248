//! The tree of life, as the host keeps it from census to census.
//!
//! The tree holds every species that matters, clades group them for people, and the history samples
//! both through time. None of it reaches the world, and all of it is the same on every backend.

mod clades;
mod history;
mod layout;
mod names;
mod outline;
pub(crate) mod stored;
mod tracer;
mod tree;
mod view;

use self::clades::Clades;
use self::history::History;
pub use self::history::Sample;
pub use self::layout::{Band, CladeLayout};
pub use self::outline::{Ancestor, Outline};
pub(crate) use self::tracer::Tracer;
use self::tree::{LIVING, NONE, Node, Tree};
pub use self::view::{Clade, Lineage, Taxon};
use crate::layout::{NO_PARENT, Newcomer, Species};
use crate::scenario::Pruning;
use crate::{Scenario, Statistics};

/// What every census needs of a living species, by slot, so that it seldom touches the tree.
#[derive(Clone, Copy)]
struct Holder {
    /// [`NONE`] for a free slot.
    node: u32,
    peak: u32,
    clade: u32,
}

impl Holder {
    const FREE: Self = Self { node: NONE, peak: 0, clade: NONE };
}

#[derive(Clone)]
pub(crate) struct Genealogy {
    tree: Tree,
    holders: Vec<Holder>,
    clades: Clades,
    history: History,
    /// The slots of the most numerous species, each with its cells.
    leading: Vec<(usize, u32)>,
}

impl Genealogy {
    pub fn new(slots: u32) -> Self {
        Self {
            tree: Tree::default(),
            holders: vec![Holder::FREE; slots as usize],
            clades: Clades::default(),
            history: History::default(),
            leading: Vec::new(),
        }
    }

    /// Takes in a census: its figures, the cells in each slot, and the species that it listed.
    pub fn update(
        &mut self,
        scenario: &Scenario,
        census: &Statistics,
        heads: &[u32],
        newcomers: &[Newcomer],
    ) {
        let Pruning { established, budget } = scenario.lineage;
        self.admit_all(scenario, heads, newcomers);
        // Listed first, so that many of the tree's cache misses are waited for at once.
        let mut gone = Vec::new();
        for (holder, &cells) in self.holders.iter_mut().zip(heads) {
            holder.peak = holder.peak.max(cells);
            if (cells == 0) & (holder.node != NONE) {
                gone.push(std::mem::replace(holder, Holder::FREE));
            }
        }
        self.tree.bury(gone.iter().map(|gone| (gone.node, gone.peak)), census.tick, established);
        self.found_clades(heads, census.population, established);
        self.merge_clades(budget);
        self.tree.thin(budget);
        self.rank(heads);
        let cells = self.count_clades(heads);
        self.history.add(Sample::of(census, cells), scenario.census_interval);
    }

    /// The order of the list reaches only the indices of nodes, which nothing outside sees.
    fn admit_all(&mut self, scenario: &Scenario, heads: &[u32], newcomers: &[Newcomer]) {
        let mut matters: Vec<_> = heads.iter().map(|&cells| cells > 0).collect();
        for Newcomer { origin, slot, .. } in newcomers {
            matters[if origin.parent == NO_PARENT { *slot } else { origin.parent } as usize] = true;
        }
        // Half of them have come and gone with no descendant, and would be pruned at once.
        let keeps_all = scenario.lineage.established == 0;
        let mut waiting = Vec::new();
        for newcomer in newcomers.iter().filter(|new| keeps_all || matters[new.slot as usize]) {
            match self.holders.get(newcomer.origin.parent as usize) {
                Some(parent) if parent.node != NONE => self.admit(scenario, newcomer),
                _ => waiting.push(newcomer),
            }
        }
        waiting.sort_unstable_by_key(|newcomer| (newcomer.origin.born(), newcomer.slot));
        waiting.into_iter().for_each(|newcomer| self.admit(scenario, newcomer));
    }

    /// Its parent's slot has not been freed since its birth, so it still names the parent.
    fn admit(&mut self, scenario: &Scenario, newcomer: &Newcomer) {
        let Newcomer { species, origin, slot, .. } = *newcomer;
        let parent = self.holders.get(origin.parent as usize).copied().unwrap_or(Holder::FREE);
        let founds = if parent.node == NONE {
            self.clades.of_organism(scenario, species.founder)
        } else {
            NONE
        };
        let node = self.tree.add(Node {
            born: origin.born(),
            extinct: LIVING,
            species: Species { taken: 0, ..species },
            slot,
            position: origin.position,
            parent: parent.node,
            founds,
            ..Node::default()
        });
        let clade = if parent.node == NONE { founds } else { parent.clade };
        self.holders[slot as usize] = Holder { node, peak: 0, clade };
    }

    /// The birth tick of the species that held a slot at the last census.
    pub fn holder_born(&self, slot: usize) -> Option<u64> {
        let node = self.holders[slot].node;
        (node != NONE).then(|| self.tree[node].born)
    }

    /// Every node with parents before children, and with indices that count in that order.
    fn in_order(&self) -> impl ExactSizeIterator<Item = Node> {
        let order = self.tree.order();
        let mut places = vec![NONE; self.tree.capacity()];
        (0..).zip(&order).for_each(|(place, &index)| places[index as usize] = place);
        order.into_iter().map(move |index| {
            let node = self.tree[index];
            let peak = if node.extinct == LIVING {
                self.holders[node.slot as usize].peak
            } else {
                node.peak
            };
            Node { parent: places.get(node.parent as usize).copied().unwrap_or(NONE), peak, ..node }
        })
    }
}
