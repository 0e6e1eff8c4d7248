//! The journal: the commands that a world has been given, and its hashes along the way.

use serde::{Deserialize, Serialize};

use crate::common::state_hash::StateHash;
use crate::model::command::ResolvedCommand;

/// Ticks between hashes at the start of a run.
const FIRST_HASH_INTERVAL: u64 = 500;
/// Past this many hashes, every other one is dropped and the interval doubles.
const MAX_HASHES: u64 = 256;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Command(ResolvedCommand),
    Hash(StateHash),
    /// The world continues under this version of the rules.
    Rules(u32),
}

impl Entry {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_))
    }

    /// Whether it changes the world. A hash only checks it.
    pub fn is_change(&self) -> bool {
        !matches!(self, Self::Hash(_))
    }
}

/// What has happened to a world beyond its scenario: entries with their ticks, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Journal(pub Vec<(u64, Entry)>);

impl Journal {
    /// Ticks between the hashes that are kept, once a run has reached `tick`.
    pub fn hash_interval(tick: u64) -> u64 {
        FIRST_HASH_INTERVAL * (tick / (FIRST_HASH_INTERVAL * MAX_HASHES) + 1).next_power_of_two()
    }

    pub fn add_hash(&mut self, tick: u64, hash: StateHash) {
        let interval = Self::hash_interval(tick);
        if tick > 0 && Self::hash_interval(tick - 1) != interval {
            self.0.retain(|(at, entry)| at.is_multiple_of(interval) || entry.is_change());
        }
        self.0.push((tick, Entry::Hash(hash)));
    }

    pub fn changes(&self) -> impl Iterator<Item = &(u64, Entry)> {
        self.0.iter().filter(|(_, entry)| entry.is_change())
    }

    /// Each command, with its tick.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = (u64, &ResolvedCommand)> {
        self.0.iter().filter_map(|(tick, entry)| match entry {
            Entry::Command(command) => Some((*tick, command)),
            _ => None,
        })
    }

    /// Counts the entries of one kind at `tick`, which must be the current tick.
    pub fn count_at(&self, tick: u64, is_of_kind: fn(&Entry) -> bool) -> usize {
        let latest = self.0.iter().rev().take_while(|(at, _)| *at == tick);
        latest.filter(|(_, entry)| is_of_kind(entry)).count()
    }
}
