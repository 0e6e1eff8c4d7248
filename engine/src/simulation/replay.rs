//! Following the journal of an earlier run: repeating its commands and checking its hashes.

use super::Simulation;
use super::journal::{Entry, Journal};
use crate::common::error::{Error, Result};
use crate::common::state_hash::StateHash;
use crate::model::rules_1::RulesVersion;
use crate::scenario::Scenario;

impl Scenario {
    /// A copy with the organisms and markers of `later`, to which commands may have added some.
    pub(crate) fn with_organisms_of(&self, later: &Self) -> Self {
        Self { organisms: later.organisms.clone(), markers: later.markers.clone(), ..self.clone() }
    }
}

impl Simulation {
    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The rules at tick 0.
    pub(crate) fn first_rules_version(&self) -> RulesVersion {
        self.first_rules_version
    }

    /// Queues the entries of `journal` that are still ahead, and then a check of the final hash.
    /// The caller has checked that `scenario` and `journal` are of this same run.
    pub(crate) async fn queue_replay(
        &mut self,
        scenario: &Scenario,
        journal: &Journal,
        (last_tick, last_hash): (u64, StateHash),
    ) -> Result<()> {
        self.scenario = self.scenario.with_organisms_of(scenario);
        let now = self.elapsed;
        // Of the entries at this tick, skip up to the last change that has been made already.
        let mut done = self.journal.count_at(now, Entry::is_change);
        let is_ahead = |(tick, entry): &&(u64, Entry)| {
            if *tick == now && done > 0 {
                done -= usize::from(entry.is_change());
                return false;
            }
            *tick >= now
        };
        self.replay_queue = journal.0.iter().filter(is_ahead).cloned().collect();
        self.replay_queue.push_back((last_tick, Entry::Hash(last_hash)));
        self.replay_due_entries().await
    }

    /// Carries out the queued entries of this tick. It fails if the run differs from them.
    pub(super) async fn replay_due_entries(&mut self) -> Result<()> {
        let now = self.elapsed;
        while let Some((_, entry)) = self.replay_queue.pop_front_if(|(tick, _)| *tick == now) {
            match entry {
                Entry::Command(command) => self.run_and_record(command).await?,
                Entry::Rules(_) => self.upgrade().await?,
                Entry::Hash(recorded) => {
                    let found = self.hash().await?;
                    if !found.matches(recorded) {
                        let cause = format!("its hash is {found}, and {recorded} was recorded");
                        return Err(Error::Diverged { tick: now, cause });
                    }
                }
            }
        }
        match (&self.stop, self.replay_queue.front()) {
            (Some(stop), Some(&(tick, _))) => {
                Err(Error::Diverged { tick, cause: format!("it stopped at tick {now}: {stop}") })
            }
            _ => Ok(()),
        }
    }
}
