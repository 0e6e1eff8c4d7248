//! Writing a snapshot. Its slow parts are jobs, so that a page's helper can do them.

use std::io::Write;

use bytemuck::cast_slice;

use super::container::{BATCH_BYTES, Blocks, Kind, Section, Writer};
use super::recording::Recording;
use super::snapshot::StateSection;
use crate::common::error::{Error, Result};
use crate::lineage::jobs::jobs;
use crate::lineage::{LineageTracker, LineageWorker};
use crate::model::layout::{Origin, Species};
use crate::model::planes::Planes;
use crate::model::rules_1::RulesVersion;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::simulation::state::{HostState, SortedTable, position_chunks};

jobs! {
    PackBytes { bytes: Vec<u8> as array } -> Blocks = |_, _| Blocks::of_bytes(&bytes);
    /// The lineage and the species table. It also gives each slot's place in the file's table.
    PackSpecies {
        populations: Vec<u32> as array,
        species: Vec<Species> as array,
        origins: Vec<Origin> as array,
        rules: RulesVersion,
    } -> Result<(Blocks, Vec<u32>), String> = |tracker, scenario| {
        let table = SortedTable::new(&populations, (&species, &origins), rules);
        drop((species, origins));
        let (mut blocks, has_extensions) = (Blocks::default(), scenario.declarations.extends_genomes());
        blocks.lineage(tracker, has_extensions)?;
        blocks.table(&table.entries, has_extensions);
        Ok((blocks, table.new_slots))
    };
    PackPositions { chunk: Planes } -> Blocks = |_, _| Blocks::of_positions(chunk);
}

/// A snapshot that has been written up to its first position.
pub(super) struct SnapshotWriter<'a, W> {
    file: Writer<W>,
    scenario: &'a Scenario,
    new_slots: Vec<u32>,
    table_length: usize,
}

impl<'a, W: Write> SnapshotWriter<'a, W> {
    pub async fn start(
        sink: W,
        (recording, state): (&Recording, &HostState),
        species: PackSpecies,
        (worker, scenario): (&mut LineageWorker, &'a Scenario),
    ) -> Result<Self> {
        let mut file = Writer::start(Kind::Snapshot, sink)?;
        file.json(Section::Recording, &recording.0)?;
        file.json(Section::State, &StateSection::of(state))?;
        for (blocks, patches) in state.maps.0.iter().map(|grid| grid.parts()) {
            for (section, count, bytes) in [
                (Section::MapBlocks, blocks.len(), cast_slice::<_, u8>(blocks)),
                (Section::MapPatches, patches.len(), cast_slice(patches)),
            ] {
                file.heading(section, count)?;
                for batch in bytes.chunks(BATCH_BYTES) {
                    file.append(worker.ask(scenario, PackBytes { bytes: batch.into() }).await)?;
                }
            }
        }
        let (blocks, new_slots) = worker.ask(scenario, species).await.map_err(Error::Write)?;
        file.append(blocks)?;
        file.heading(Section::Planes, scenario.world().plane_length())?;
        let table_length = new_slots.iter().max().map_or(0, |&last| last as usize + 1);
        Ok(Self { file, scenario, new_slots, table_length })
    }

    pub async fn positions(&mut self, mut chunk: Planes, worker: &mut LineageWorker) -> Result<()> {
        chunk.store_slots(self.table_length, |slot| self.new_slots[slot]);
        self.file.append(worker.ask(self.scenario, PackPositions { chunk }).await)
    }

    pub fn finish(self) -> Result<()> {
        self.file.finish()
    }
}

impl Simulation {
    /// Writes a `.gplate` file: the world, its scenario, its recording and its lineage. The planes
    /// stream through 32 MiB at a time, and equal worlds give equal bytes on every backend.
    pub async fn save(&mut self, sink: impl Write) -> Result<()> {
        let recording = self.recording().await?;
        let populations = self.collect().await?;
        self.submit_collection().await?;
        let (species, origins) = self.stepper.read_table().await?;
        let species = PackSpecies { populations, species, origins, rules: self.rules_version };
        let state = self.host_state().await?;

        let Self { lineage_worker: worker, scenario, stepper, world, .. } = self;
        let mut file =
            SnapshotWriter::start(sink, (&recording, &state), species, (worker, scenario)).await?;
        for indices in position_chunks(*world) {
            file.positions(stepper.read_positions(indices).await?, worker).await?;
        }
        file.finish()
    }
}
