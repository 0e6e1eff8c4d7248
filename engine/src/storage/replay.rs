//! Making a recording of a simulation, and replaying one.

use super::recording::{Recording, RecordingSection};
use crate::backend::Backend;
use crate::common::error::{Error, Result};
use crate::model::rules_1::RulesVersion;
use crate::simulation::Simulation;

impl Simulation {
    /// Everything that has happened since tick 0, even before a snapshot that it was loaded from.
    pub async fn recording(&mut self) -> Result<Recording> {
        let hash = self.hash().await?;
        Ok(Recording(RecordingSection {
            scenario: self.scenario().clone(),
            rules: self.first_rules_version().0,
            journal: self.journal().clone(),
            tick: self.tick(),
            hash,
        }))
    }

    /// Starts a recorded run again. As it steps it repeats the recorded commands and checks the
    /// recorded hashes, and the first that differs is an [`Error::Diverged`]. What was recorded
    /// under earlier rules replays under them, on the CPU.
    pub async fn replay(recording: &Recording, backend: &Backend) -> Result<Self> {
        let RecordingSection { scenario, rules, journal, tick, hash } = &recording.0;
        let mut simulation = Self::start(scenario, backend, RulesVersion(*rules)).await?;
        simulation.queue_replay(scenario, journal, (*tick, *hash)).await?;
        Ok(simulation)
    }

    /// Continues as a [replay](Self::replay) would, along a recording of this same run that ends
    /// at this tick or later. From a snapshot, that is quicker than a replay from the start.
    pub async fn follow(&mut self, recording: &Recording) -> Result<()> {
        let start = (self.scenario(), self.first_rules_version().0);
        if !recording.0.continues(start, self.journal(), self.tick()) {
            return Err(Error::input("the recording does not go on from this world"));
        }
        let RecordingSection { scenario, journal, tick, hash, .. } = &recording.0;
        self.queue_replay(scenario, journal, (*tick, *hash)).await
    }
}
