//! The lineage in a snapshot.

use std::collections::HashMap;
use std::io::{Read, Write};

use serde::{Deserialize, Serialize};

use super::clades::{Group, MOST_CLADES};
use super::history::{History, MOST_SAMPLES};
use super::tree::{LIVING, NONE, Node};
use super::{Genealogy, Holder};
use crate::common::error::{Result, sound};
use crate::common::size::Size;
use crate::model::genome::Genome;
use crate::model::layout::{LISTED, Origin, RESERVED_SLOTS, Species};
use crate::storage::{Reader, Section, Writer};

/// All but the nodes, which follow it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Summary {
    nodes: u32,
    thinned: u64,
    clades: Vec<Group>,
    history: History,
}

impl Genealogy {
    pub fn write(&self, file: &mut Writer<impl Write>) -> Result<()> {
        file.json(
            Section::Lineage,
            &Summary {
                nodes: self.tree.len() as u32,
                thinned: self.tree.thinned,
                clades: self.clades.0.clone(),
                history: self.history.clone(),
            },
        )?;
        file.records(Section::Tree, self.in_order().map(|(node, _)| node))
    }

    /// Checks every index, since later censuses trust them. [`Self::find_slots`] must follow.
    pub fn read(file: &mut Reader<impl Read>, tick: u64) -> Result<Self> {
        let Summary { nodes, thinned, clades, history } = file.json(Section::Lineage)?;
        let counted =
            |&(clade, cells): &(usize, u64)| clade < clades.len() && cells <= Size::MAX_AREA;
        let samples = &history.samples;
        sound(
            samples.len() <= MOST_SAMPLES
                && samples.iter().flat_map(|sample| &sample.clades).all(counted),
            "the history",
        )?;
        sound(
            clades.len() <= (MOST_CLADES + RESERVED_SLOTS) as usize && thinned <= i64::MAX as u64,
            "the clades",
        )?;

        let collected = history.samples.last().map_or(0, |census| census.tick);
        let mut read = Self { history, collected, ..Self::default() };
        for mut group in clades {
            if read
                .clades
                .0
                .iter()
                .any(|other| (other.hue, other.shade) == (group.hue, group.shade))
            {
                (group.hue, group.shade) =
                    read.clades.colour_near((group.hue % 360, group.shade % 3));
            }
            read.clades.0.push(Group { founder: NONE, ..group });
        }
        read.tree.thinned = thinned;
        file.expect(Section::Tree, nodes as usize)?;
        file.each_record(nodes as usize, |node: Node| {
            sound(read.admits(&node, tick), "the tree of life")?;
            let index = read.tree.restore(node);
            if node.parent != NONE && node.founds != NONE {
                read.clades.0[node.founds as usize].founder = index;
            }
            Ok(())
        })?;
        sound(
            read.clades.0.iter().all(|group| group.organism.is_some() || group.founder != NONE),
            "the clades",
        )?;
        Ok(read)
    }

    /// Pairs the living species of the tree with the listed ones of the table, by their ids.
    pub fn find_slots(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        let open = RESERVED_SLOTS as usize..species.len();
        let listed = open.filter(|&slot| species[slot].taken == LISTED);
        let mut slots: HashMap<_, _> =
            listed.clone().map(|slot| (origins[slot].id(), slot)).collect();
        self.holders = vec![Holder::FREE; species.len()];
        let mut clade_of = Vec::new();
        for index in 0..self.tree.len() as u32 {
            let Node { parent, founds, peak, site, extinct, .. } = self.tree[index];
            let clade = if founds == NONE { clade_of[parent as usize] } else { founds };
            clade_of.push(clade);
            let slot = match (parent, extinct) {
                (NONE, _) => Some(site as usize),
                (_, LIVING) => slots.remove(&self.tree[index].id()),
                _ => continue,
            };
            sound(slot.is_some(), "the tree of life")?;
            self.holders[slot.unwrap_or_default()] = Holder { node: index, peak, clade, site };
        }
        let mut founders =
            (0..RESERVED_SLOTS as usize).filter(|&slot| species[slot].taken == LISTED);
        let is_held = |slot: usize| {
            let node = self.holders[slot].node;
            node != NONE && self.tree[node].id() == origins[slot].id()
        };
        sound(founders.all(is_held) && { listed }.all(is_held), "the species table")
    }

    /// Whether a node can follow those that have been read.
    fn admits(&self, node: &Node, tick: u64) -> bool {
        let (group, root) = (self.clades.0.get(node.founds as usize), node.parent == NONE);
        let placed = match group {
            Some(group) => group.founder == NONE && group.organism.is_some() == root,
            None => node.founds == NONE && !root,
        };
        placed
            && node.born <= tick
            && (root
                || ((node.parent as usize) < self.tree.len()
                    && self.tree[node.parent].born < node.born))
            && root == (node.site < RESERVED_SLOTS)
            && Genome::of(&node.species).is_sound()
    }
}
