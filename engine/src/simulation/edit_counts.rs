//! What is counted around an edit, such as a transfer: generations, and statistics if they are wanted.

use super::Simulation;
use super::journal::Entry;
use crate::common::error::Result;
use crate::model::command::{Event, ResolvedCommand};
use crate::statistics::Statistics;

/// A span of the count of generations ends at each multiple of this, and at each edit. It is the
/// usual census interval, at which the host waits for the backend anyway.
pub(super) const GENERATION_SPAN: u64 = 100;
/// An event that repeats more often than this ends no span. It is a flow, like a chemostat's washout.
const LEAST_TRANSFER_INTERVAL: u64 = 10;

/// The statistics from just before the first edit of a tick.
#[derive(Default)]
pub(crate) struct CountsBeforeEdits {
    pub before_events: bool,
    pub before_commands: bool,
    /// The tick of the latest. None is taken at tick 0, whose edits set the world up.
    pub last_tick: u64,
    /// Those that have not been taken away yet.
    pub counts: Vec<Statistics>,
}

/// Whether it can add, remove or change cells.
fn is_edit(command: &ResolvedCommand) -> bool {
    use ResolvedCommand::{Lift, Paint, Reseed, Set, SetValue, Stir};
    !matches!(command, Paint(..) | Set(..) | SetValue(..) | Stir(..) | Reseed(..) | Lift(..))
}

impl Simulation {
    fn editing_events(&self) -> impl Iterator<Item = &Event> {
        self.scenario.events.iter().filter(|event| is_edit(&event.command))
    }

    /// The next tick at which it will count before an edit, as far as it knows.
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "only runs use it"))]
    pub(crate) fn next_count_before_edit(&self) -> Option<u64> {
        let CountsBeforeEdits { before_events, before_commands, .. } = *self.counts_before_edits;
        let events = self.editing_events().take_while(|_| before_events);
        let replayed = (self.replay_queue.iter().take_while(|_| before_commands))
            .find(|(_, entry)| matches!(entry, Entry::Command(command) if is_edit(command)));
        let events = events.filter_map(|event| event.next_from(self.elapsed + 1));
        events.chain(replayed.map(|&(tick, _)| tick)).min()
    }

    pub(super) async fn count_before_events(&mut self) -> Result<()> {
        let now = self.elapsed;
        let due = self.editing_events().filter(|event| event.next_from(now) == Some(now));
        let is_transfer =
            |event: &Event| event.every >= LEAST_TRANSFER_INTERVAL || event.at == event.until;
        match due.map(is_transfer).max() {
            Some(ends_span) => {
                self.count_before_edit(self.counts_before_edits.before_events, ends_span).await
            }
            None => Ok(()),
        }
    }

    pub(super) async fn count_before_command(&mut self, command: &ResolvedCommand) -> Result<()> {
        match is_edit(command) {
            true => self.count_before_edit(self.counts_before_edits.before_commands, true).await,
            false => Ok(()),
        }
    }

    async fn count_before_edit(&mut self, is_wanted: bool, ends_span: bool) -> Result<()> {
        if is_wanted && self.counts_before_edits.last_tick != self.elapsed {
            let statistics = self.statistics().await?;
            self.counts_before_edits.counts.push(statistics);
            self.counts_before_edits.last_tick = self.elapsed;
        }
        if ends_span && self.generations.tick != self.elapsed {
            self.end_generation_span().await?;
        }
        Ok(())
    }

    /// Call it before a tick. After an edit, the span starts from the population that all edits left.
    pub(super) async fn start_generation_span_if_due(&mut self) -> Result<()> {
        if self.elapsed.is_multiple_of(GENERATION_SPAN) || self.generations.tick == self.elapsed {
            self.end_generation_span().await?;
        }
        Ok(())
    }

    async fn end_generation_span(&mut self) -> Result<()> {
        // A census has brought the totals up to date.
        if self.cached_statistics.is_none() {
            self.totals.add(&self.stepper.take_tallies().await?);
        }
        *self.generations = self.generations.until(self.elapsed, &self.totals);
        Ok(())
    }
}
