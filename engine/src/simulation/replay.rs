//! Making a recording, and following one.

use super::Simulation;
use crate::storage::Entry;
use crate::{Backend, Error, Recording, Result, Scenario};

impl Simulation {
    /// All that has happened since tick 0, even before a snapshot that it was loaded from.
    pub async fn recording(&mut self) -> Result<Recording> {
        let hash = self.hash().await?;
        Ok(Recording::new(self.scenario.clone(), self.journal.clone(), self.elapsed, hash))
    }

    /// Starts a recorded run again. As it steps it makes the recorded commands and checks the
    /// recorded hashes, and the first that differs is an [`Error::Diverged`].
    pub async fn replay(recording: &Recording, backend: &Backend) -> Result<Self> {
        let mut simulation = Self::new(recording.scenario(), backend).await?;
        simulation.take_script(recording).await?;
        Ok(simulation)
    }

    /// Goes on as a [replay](Self::replay) would, along a recording of this same run that was made
    /// now or later. With a snapshot, that reaches a tick sooner than a replay from the start.
    pub async fn follow(&mut self, recording: &Recording) -> Result<()> {
        let (recorded, now) = (&recording.0, self.elapsed);
        let enrolled = Scenario {
            organisms: recorded.scenario.organisms.clone(),
            markers: recorded.scenario.markers.clone(),
            ..self.scenario.clone()
        };
        // A scenario that has been through a file has lost the form that its values were given in.
        let stored = |scenario: &Scenario| serde_json::to_string(scenario).ok();
        let mut commands = recorded.journal.commands();
        let agrees = self.journal.commands().all(|own| commands.next() == Some(own));
        let pending = commands.next();
        if !(agrees
            && stored(&enrolled) == stored(&recorded.scenario)
            && enrolled.organisms.starts_with(&self.scenario.organisms)
            && pending.map_or(recorded.tick, |&(tick, _)| tick) >= now)
        {
            return Err(Error::input("the recording does not go on from this world"));
        }
        self.founded.resize(enrolled.organisms.len(), false);
        self.scenario = enrolled;
        self.take_script(recording).await
    }

    /// Takes what lies ahead in a recording that is known to be of this run.
    async fn take_script(&mut self, Recording(recorded): &Recording) -> Result<()> {
        let now = self.elapsed;
        let mut done = self.journal.commands_at(now);
        let is_ahead = |entry: &&(u64, Entry)| {
            let behind = entry.0 < now || (entry.0 == now && done > 0);
            done -= usize::from(entry.0 == now && done > 0 && entry.1.is_command());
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
