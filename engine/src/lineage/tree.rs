//! The tree of species and their parents.
//!
//! Pruning drops an extinct species that has no descendants and never became established. Thinning
//! drops further extinct species, ancestors included, when there are more than the budget allows.

use std::cmp::Reverse;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::model::layout::{Extensions, NO_EXTENSIONS, Species, SpeciesCore};
use crate::model::species_id::SpeciesId;

/// No node, or no clade.
pub const NONE: u32 = u32::MAX;
/// The value of [`Node::extinct`] for a living species.
pub const LIVING: u64 = u64::MAX;
/// The value of [`Node::born`] in an unused entry.
const VACANT: u64 = u64::MAX;

/// One species. Snapshots hold these as they are.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    pub born: u64,
    /// The tick of the census that found it extinct.
    pub extinct: u64,
    pub core: SpeciesCore,
    /// Speciations from its founder to it, which thinning does not shorten.
    pub depth: u32,
    /// The high word of its site, and the low one.
    pub site_high: u32,
    pub site: u32,
    pub position: u32,
    /// Its nearest ancestor in the tree.
    pub parent: u32,
    pub children: u32,
    /// The most cells that a census found. It is set at extinction; until then its slot has it.
    pub peak: u32,
    /// The clade that starts with it, or [`NONE`]. Every root has one.
    pub starts_clade: u32,
}

impl Node {
    pub fn id(&self) -> SpeciesId {
        SpeciesId { born: self.born, site: u64::from(self.site_high) << 32 | u64::from(self.site) }
    }
}

#[derive(Clone, Default)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Tree {
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    nodes: Vec<Node>,
    /// Those of each node, up to the last that has had any.
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    extensions: Vec<Extensions>,
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    vacant: Vec<u32>,
    living: usize,
    /// Species that thinning has dropped.
    pub thinned: u64,
}

impl Index<u32> for Tree {
    type Output = Node;

    fn index(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }
}

impl IndexMut<u32> for Tree {
    fn index_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }
}

impl Tree {
    /// An upper bound on indices.
    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }

    pub fn len(&self) -> usize {
        self.nodes.len() - self.vacant.len()
    }

    pub fn species(&self, index: u32) -> Species {
        let extensions = self.extensions.get(index as usize);
        Species::from_parts(self[index].core, *extensions.unwrap_or(&NO_EXTENSIONS))
    }

    /// Call it for each node that is added, since its entry may have been used before.
    pub fn set_extensions(&mut self, index: u32, extensions: Extensions) {
        if let Some(entry) = self.extensions.get_mut(index as usize) {
            *entry = extensions;
        } else if extensions != NO_EXTENSIONS {
            self.extensions.resize(index as usize, NO_EXTENSIONS);
            self.extensions.push(extensions);
        }
    }

    /// Adds a species whose depth is one more than its parent's.
    pub fn add(&mut self, node: Node) -> u32 {
        let parent = self.nodes.get(node.parent as usize);
        self.restore(Node {
            depth: parent.map_or(0, |parent| parent.depth.saturating_add(1)),
            ..node
        })
    }

    /// Adds a species with the depth that it has.
    pub fn restore(&mut self, node: Node) -> u32 {
        if node.parent != NONE {
            self[node.parent].children += 1;
        }
        self.living += usize::from(node.extinct == LIVING);
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        });
        self[index] = Node { children: 0, ..node };
        index
    }

    fn remove(&mut self, index: u32) {
        self[index].born = VACANT;
        self.vacant.push(index);
    }

    /// Marks species extinct, each with its peak, and prunes what no longer leads to a living or
    /// established one. Roots stay.
    pub fn mark_extinct(
        &mut self,
        extinct: impl Iterator<Item = (u32, u32)>,
        tick: u64,
        established: u32,
    ) {
        let mut tips = Vec::new();
        for (index, peak) in extinct {
            (self[index].extinct, self[index].peak) = (tick, peak);
            self.living -= 1;
            tips.push(index);
        }
        tips.retain(|&index| self[index].children == 0);
        tips.into_iter().for_each(|tip| self.prune(tip, established));
    }

    /// Marks a root as living, when its organism is inoculated again.
    pub fn revive(&mut self, index: u32) {
        self.living += usize::from(std::mem::replace(&mut self[index].extinct, LIVING) != LIVING);
    }

    fn prune(&mut self, mut index: u32, established: u32) {
        while let Some(&node) = self.nodes.get(index as usize) {
            let is_needed = node.extinct == LIVING || node.children > 0 || node.peak >= established;
            if is_needed || node.parent == NONE {
                return;
            }
            self.remove(index);
            index = node.parent;
            self[index].children -= 1;
        }
    }

    /// The indices of all nodes by id, so that parents come before their children.
    pub fn order(&self) -> Vec<u32> {
        let present = self.nodes.iter().zip(0..).filter(|(node, _)| node.born != VACANT);
        let mut ids: Vec<_> = present.map(|(node, index)| (node.id(), index)).collect();
        ids.sort_unstable();
        ids.into_iter().map(|(_, index)| index).collect()
    }

    /// Past the budget, keeps only the living, the roots, the founders of clades, a quarter of the
    /// budget with the highest peaks, and the forks that join them. A tree has fewer forks than tips,
    /// and clades are an eighth of the budget at most, so that leaves a quarter of it free.
    pub fn thin(&mut self, budget: u32) {
        if self.len() - self.living <= self.living + budget as usize {
            return;
        }
        let order = self.order();
        let mut kept = vec![false; self.capacity()];
        let extinct = order.iter().enumerate().filter(|&(_, &index)| self[index].extinct != LIVING);
        let mut ranks: Vec<_> =
            extinct.map(|(age, &index)| (Reverse(self[index].peak), age)).collect();
        let (largest, ..) = ranks.select_nth_unstable(budget as usize / 4);
        largest.iter().for_each(|&(_, age)| kept[order[age] as usize] = true);

        let mut branches = vec![0_u32; self.capacity()];
        for &index in order.iter().rev() {
            let (node, kept_branches) = (&self[index], branches[index as usize]);
            let root = node.parent == NONE;
            kept[index as usize] |=
                node.extinct == LIVING || kept_branches >= 2 || node.starts_clade != NONE;
            if !root && (kept[index as usize] || kept_branches > 0) {
                branches[node.parent as usize] += 1;
            }
        }
        for &index in &order {
            let parent = self[index].parent;
            if parent != NONE && !kept[parent as usize] {
                self[index].parent = self[parent].parent;
            }
            self[index].children = branches[index as usize];
            if !kept[index as usize] {
                self.remove(index);
                self.thinned += 1;
            }
        }
    }

    /// The clade of a node, from its nearest ancestor that founded one. The search gives up at a
    /// node born before `since`.
    pub fn clade_of(&self, mut index: u32, since: u64) -> Option<u32> {
        loop {
            let node = self.nodes.get(index as usize).filter(|node| node.born >= since)?;
            if node.starts_clade != NONE {
                return Some(node.starts_clade);
            }
            index = node.parent;
        }
    }

    /// Gives each clade that a node founds a new number, or [`NONE`].
    pub fn renumber_clades(&mut self, numbers: &[u32]) {
        for node in
            self.nodes.iter_mut().filter(|node| node.born != VACANT && node.starts_clade != NONE)
        {
            node.starts_clade = numbers[node.starts_clade as usize];
        }
    }
}
