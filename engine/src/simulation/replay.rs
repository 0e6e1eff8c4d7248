//! Making a recording, and following one.

use super::Simulation;
use crate::storage::Entry;
use crate::{Backend, Error, Recording, Result};

impl Simulation {
    /// All that has happened since tick 0, even before a snapshot that it was loaded from.
    pub async fn recording(&mut self) -> Result<Recording> {
        let hash = self.hash().await?;
        Ok(Recording::new(self.scenario.clone(), self.journal.clone(), self.elapsed, hash))
    }

    /// Starts a recorded run again. As it steps it makes the recorded commands and checks the
    /// recorded hashes, and the first that differs is an [`Error::Diverged`].
    pub async fn replay(recording: &Recording, backend: &Backend) -> Result<Self> {
        let recorded = &recording.0;
        let mut simulation = Self::new(&recorded.scenario, backend).await?;
        simulation.script = recorded.journal.0.clone().into();
        simulation.script.push_back((recorded.tick, Entry::Hash(recorded.hash)));
        simulation.follow_script().await?;
        Ok(simulation)
    }

    pub(super) async fn follow_script(&mut self) -> Result<()> {
        let now = self.elapsed;
        while let Some((_, entry)) = self.script.pop_front_if(|(tick, _)| *tick == now) {
            match entry {
                Entry::Command(command) => self.obey(command).await?,
                Entry::Hash(recorded) => {
                    let found = self.hash().await?;
                    if found != recorded {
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
