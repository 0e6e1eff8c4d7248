//! Taking the lineage out as plain data, and rebuilding it from data that may not be valid.

use std::collections::HashMap;

use super::clades::CladeRecord;
use super::history::History;
use super::tree::{LIVING, NONE, Node};
use super::{LineageTracker, SlotEntry};
use crate::model::declared::declarations::Declarations;
use crate::model::layout::{Extensions, LISTED, Origin, RESERVED_SLOTS, Species};

impl LineageTracker {
    /// Parents come before children, and each `parent` is an index in this order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node> {
        self.sorted_nodes().map(|(node, ..)| node)
    }

    /// Those of each of [`Self::nodes`].
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = Extensions> {
        self.tree.order().into_iter().map(|index| self.tree.species(index).extensions)
    }

    pub fn clade_records(&self) -> &[CladeRecord] {
        &self.clades.0
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// How many species thinning has dropped.
    pub fn thinned(&self) -> u64 {
        self.tree.thinned
    }

    /// The first step of rebuilding. A clade with the colour of an earlier one gets another.
    pub fn without_nodes(clades: Vec<CladeRecord>, history: History, thinned: u64) -> Self {
        let collected_at = history.samples.last().map_or(0, |census| census.tick);
        let mut restored = Self { history, collected_at, ..Self::default() };
        restored.tree.thinned = thinned;
        for mut clade in clades {
            let same_colour =
                |other: &CladeRecord| (other.hue, other.shade) == (clade.hue, clade.shade);
            if restored.clades.0.iter().any(same_colour) {
                (clade.hue, clade.shade) =
                    restored.clades.colour_near((clade.hue % 360, clade.shade % 3));
            }
            restored.clades.0.push(CladeRecord { founder: NONE, ..clade });
        }
        restored
    }

    /// Whether `node` is a valid next node, in a world at `tick`. Its genome is checked later.
    pub fn can_restore(&self, node: &Node, tick: u64) -> bool {
        let is_root = node.parent == NONE;
        let has_valid_clade = match self.clades.0.get(node.starts_clade as usize) {
            Some(clade) => clade.founder == NONE && clade.organism.is_some() == is_root,
            None => node.starts_clade == NONE && !is_root,
        };
        let has_older_parent =
            (node.parent as usize) < self.tree.len() && self.tree[node.parent].id() < node.id();
        has_valid_clade
            && node.born <= tick
            && (is_root || has_older_parent)
            && is_root == (node.id().site < RESERVED_SLOTS.into())
    }

    /// Adds a node that [`Self::can_restore`] accepts.
    pub fn restore_node(&mut self, node: Node) {
        let index = self.tree.restore(node);
        if node.parent != NONE && node.starts_clade != NONE {
            self.clades.0[node.starts_clade as usize].founder = index;
        }
    }

    /// `index` counts the nodes in the order in which they were restored.
    pub fn restore_extensions(&mut self, index: u32, extensions: Extensions) {
        self.tree.set_extensions(index, extensions);
    }

    /// Whether every restored node has a genome that a world with these declarations could have.
    pub fn all_genomes_are_valid(&self, declarations: &Declarations) -> bool {
        (0..self.tree.len() as u32)
            .all(|index| self.tree.species(index).has_valid_genome(declarations))
    }

    /// Whether every clade starts with an organism or with a node of the tree.
    pub fn all_clades_have_founders(&self) -> bool {
        self.clades.0.iter().all(|clade| clade.organism.is_some() || clade.founder != NONE)
    }

    /// Finds the slot of each living species by its id. It gives `false` if the table lacks one.
    #[must_use]
    pub fn try_assign_slots(&mut self, species: &[Species], origins: &[Origin]) -> bool {
        let mutants = listed_slots(species).filter(|&slot| slot >= RESERVED_SLOTS as usize);
        let mut slot_by_id: HashMap<_, _> =
            mutants.map(|slot| (origins[slot].id(), slot)).collect();
        self.by_slot = vec![SlotEntry::FREE; species.len()];
        let mut clade_by_node = Vec::new();
        for index in 0..self.tree.len() as u32 {
            let Node { parent, starts_clade, peak, site, extinct, .. } = self.tree[index];
            let clade =
                if starts_clade == NONE { clade_by_node[parent as usize] } else { starts_clade };
            clade_by_node.push(clade);
            let slot = match (parent, extinct) {
                (NONE, _) => Some(site as usize),
                (_, LIVING) => slot_by_id.remove(&self.tree[index].id()),
                _ => continue,
            };
            let Some(slot) = slot else { return false };
            self.by_slot[slot] = SlotEntry { node: index, peak, clade, site, mark: NONE };
        }
        true
    }

    /// Whether every species that the table marks as collected has its node.
    pub fn covers_table(&self, species: &[Species], origins: &[Origin]) -> bool {
        listed_slots(species).all(|slot| {
            let node = self.by_slot[slot].node;
            node != NONE && self.tree[node].id() == origins[slot].id()
        })
    }
}

/// The slots of the species that a collection has handed to the host.
fn listed_slots(species: &[Species]) -> impl Iterator<Item = usize> {
    (0..species.len()).filter(|&slot| species[slot].taken == LISTED)
}
