//! Making a recording, and following one.

use super::Simulation;
use crate::backend::Backend;
use crate::common::error::{Error, Result};
use crate::model::rules_1::Edition;
use crate::storage::{Content, Entry, Recording};

impl Simulation {
    /// All that has happened since tick 0, even before a snapshot that it was loaded from.
    pub async fn recording(&mut self) -> Result<Recording> {
        let hash = self.hash().await?;
        let (scenario, journal) = (self.scenario.clone(), self.journal.clone());
        Ok(Recording(Content {
            scenario,
            rules: self.first_edition.0,
            journal,
            tick: self.elapsed,
            hash,
        }))
    }

    /// Starts a recorded run again. As it steps it makes the recorded commands and checks the
    /// recorded hashes, and the first that differs is an [`Error::Diverged`]. What was recorded
    /// under earlier rules replays under them, on the CPU.
    pub async fn replay(recording: &Recording, backend: &Backend) -> Result<Self> {
        let mut simulation =
            Self::start(recording.scenario(), backend, Edition(recording.0.rules)).await?;
        simulation.take_script(recording).await?;
        Ok(simulation)
    }

    /// Goes on as a [replay](Self::replay) would, along a recording of this same run that was made
    /// now or later. With a snapshot, that reaches a tick sooner than a replay from the start.
    pub async fn follow(&mut self, recording: &Recording) -> Result<()> {
        let own = (&self.scenario, self.first_edition.0);
        if !recording.0.continues(own, &self.journal, self.elapsed) {
            return Err(Error::input("the recording does not go on from this world"));
        }
        self.scenario = recording.0.enrol(&self.scenario);
        self.take_script(recording).await
    }

    /// Takes what lies ahead in a recording that is known to be of this run.
    async fn take_script(&mut self, Recording(recorded): &Recording) -> Result<()> {
        let now = self.elapsed;
        let mut done = self.journal.count_at(now, Entry::is_change);
        let is_ahead = |entry: &&(u64, Entry)| {
            let behind = entry.0 < now || (entry.0 == now && done > 0);
            done -= usize::from(entry.0 == now && done > 0 && entry.1.is_change());
            !behind
        };
        self.script = recorded.journal.0.iter().filter(is_ahead).cloned().collect();
        self.script.push_back((recorded.tick, Entry::Hash(recorded.hash)));
        self.follow_script().await
    }

    pub(super) async fn follow_script(&mut self) -> Result<()> {
        let now = self.elapsed;
        while let Some((_, entry)) = self.script.pop_front_if(|(tick, _)| *tick == now) {
            match entry {
                Entry::Command(command) => self.obey(command).await?,
                Entry::Rules(_) => self.upgrade().await?,
                Entry::Hash(recorded) => {
                    let found = self.hash().await?;
                    if !found.bears_out(recorded) {
                        let cause = format!("its hash is {found}, and {recorded} was recorded");
                        return Err(Error::Diverged { tick: now, cause });
                    }
                }
            }
        }
        match (&self.stop, self.script.front()) {
            (Some(stop), Some(&(tick, _))) => {
                Err(Error::Diverged { tick, cause: format!("it stopped at tick {now}: {stop}") })
            }
            _ => Ok(()),
        }
    }
}
