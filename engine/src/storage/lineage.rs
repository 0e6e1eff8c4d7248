//! The lineage in a snapshot. Reading checks every index, since later censuses trust them.

use std::io::Read;

use serde::{Deserialize, Serialize};

use super::container::{Blocks, JsonSection, Reader, Section};
use crate::common::error::{Result, ensure_valid};
use crate::lineage::{CladeRecord, History, LineageTracker, MAX_CLADES};
use crate::model::layout::{Origin, RESERVED_SLOTS, Species};
use crate::scenario::Scenario;

/// Everything but the tree's nodes, which are the next section.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LineageSection {
    nodes: u32,
    thinned: u64,
    clades: Vec<CladeRecord>,
    history: History,
}

impl JsonSection for LineageSection {
    fn parse(text: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(text)
    }
}

impl Blocks {
    pub fn lineage(
        &mut self,
        tracker: &LineageTracker,
        has_extensions: bool,
    ) -> Result<(), String> {
        let nodes = tracker.nodes();
        let section = LineageSection {
            nodes: nodes.len() as u32,
            thinned: tracker.thinned(),
            clades: tracker.clade_records().to_vec(),
            history: tracker.history().clone(),
        };
        self.json(Section::Lineage, &section)?;
        self.records(Section::Tree, nodes);
        if has_extensions {
            self.records(Section::TreeExtensions, tracker.extensions());
        }
        Ok(())
    }
}

impl<R: Read> Reader<R> {
    /// The lineage of a world at `tick`. Call [`assign_slots`] once the species table is read.
    pub fn lineage(&mut self, scenario: &Scenario, tick: u64) -> Result<LineageTracker> {
        let LineageSection { nodes, thinned, clades, history } = self.json(Section::Lineage)?;
        ensure_valid(history.is_valid(clades.len()), "the history")?;
        let max_clades = (MAX_CLADES + RESERVED_SLOTS) as usize;
        ensure_valid(clades.len() <= max_clades && thinned <= i64::MAX as u64, "the clades")?;

        let mut tracker = LineageTracker::without_nodes(clades, history, thinned);
        self.expect(Section::Tree, nodes as usize)?;
        self.each_record(nodes as usize, |node| {
            ensure_valid(tracker.can_restore(&node, tick), "the tree of life")?;
            tracker.restore_node(node);
            Ok(())
        })?;
        if scenario.declarations.extends_genomes() {
            self.expect(Section::TreeExtensions, nodes as usize)?;
            for (index, extensions) in (0..).zip(self.records(nodes as usize)?) {
                tracker.restore_extensions(index, extensions);
            }
        }
        ensure_valid(tracker.all_genomes_are_valid(&scenario.declarations), "the tree of life")?;
        ensure_valid(tracker.all_clades_have_founders(), "the clades")?;
        Ok(tracker)
    }
}

/// Links a lineage to the species table of the same file, and checks that they agree.
pub fn assign_slots(
    tracker: &mut LineageTracker,
    species: &[Species],
    origins: &[Origin],
) -> Result<()> {
    ensure_valid(tracker.try_assign_slots(species, origins), "the tree of life")?;
    ensure_valid(tracker.covers_table(species, origins), "the species table")
}
