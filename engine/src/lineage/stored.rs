//! The lineage in a snapshot.

use std::io::{Read, Write};

use serde::{Deserialize, Serialize};

use super::clades::{Clades, Group, MOST_CLADES};
use super::history::{History, MOST_SAMPLES};
use super::tree::{LIVING, NONE, Node};
use super::{Genealogy, Holder};
use crate::error::sound;
use crate::layout::RESERVED_SLOTS;
use crate::storage::{Reader, Writer};
use crate::{Genome, Result, Size};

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
        file.json(&Summary {
            nodes: self.tree.len() as u32,
            thinned: self.tree.thinned,
            clades: self.clades.0.clone(),
            history: self.history.clone(),
        })?;
        file.records(self.in_order())
    }

    /// Checks every index, since later censuses trust them.
    pub fn read(file: &mut Reader<impl Read>, slots: u32, tick: u64) -> Result<Self> {
        let Summary { nodes, thinned, mut clades, history } = file.json()?;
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
        clades.iter_mut().for_each(|group| group.founder = NONE);

        let mut read = Self { clades: Clades(clades), history, ..Self::new(slots) };
        read.tree.thinned = thinned;
        let mut clade_of = Vec::new();
        file.each_record(nodes as usize, |node: Node| {
            sound(read.admits(&node, tick), "the tree of life")?;
            let index = read.tree.restore(node);
            let clade =
                if node.founds == NONE { clade_of[node.parent as usize] } else { node.founds };
            clade_of.push(clade);
            if node.parent != NONE && node.founds != NONE {
                read.clades.0[clade as usize].founder = index;
            }
            if node.extinct == LIVING {
                read.holders[node.slot as usize] = Holder { node: index, peak: node.peak, clade };
            }
            Ok(())
        })?;
        sound(
            read.clades.0.iter().all(|group| group.organism.is_some() || group.founder != NONE),
            "the clades",
        )?;
        Ok(read)
    }

    /// Whether a node can follow those that have been read.
    fn admits(&self, node: &Node, tick: u64) -> bool {
        let (group, root) = (self.clades.0.get(node.founds as usize), node.parent == NONE);
        let placed = match group {
            Some(group) => group.founder == NONE && group.organism.is_some() == root,
            None => node.founds == NONE && !root,
        };
        let holder = self.holders.get(node.slot as usize);
        placed
            && node.born <= tick
            && (root
                || ((node.parent as usize) < self.tree.len()
                    && self.tree[node.parent].born < node.born))
            && holder.is_some_and(|holder| node.extinct != LIVING || holder.node == NONE)
            && Genome::of(&node.species).is_sound()
    }
}
