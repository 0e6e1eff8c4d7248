//! A recording: a scenario, the commands that came from outside it, and hashes along the way.

use std::io::{Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::{Kind, Reader, Writer};
use crate::command::Command;
use crate::error::sound;
use crate::scenario::stored::Stored;
use crate::{Result, Scenario, StateHash};

/// Ticks between hashes, at first.
const CHECK_SPACING: u64 = 500;
/// Past this many hashes, every other one goes.
const MOST_CHECKS: u64 = 256;
/// Centuries at any speed, and far from where a count could overflow.
const LAST_TICK: u64 = 1 << 62;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Command(Command),
    Hash(StateHash),
}

impl Entry {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_))
    }
}

/// What has happened to a world beyond its scenario, with the tick of each, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Journal(pub Vec<(u64, Entry)>);

impl Journal {
    /// Ticks between the hashes that are kept, once a run has reached `tick`.
    pub fn spacing(tick: u64) -> u64 {
        CHECK_SPACING * (tick / (CHECK_SPACING * MOST_CHECKS) + 1).next_power_of_two()
    }

    pub fn add_check(&mut self, tick: u64, hash: StateHash) {
        let spacing = Self::spacing(tick);
        if tick > 0 && Self::spacing(tick - 1) != spacing {
            self.0.retain(|(at, entry)| at.is_multiple_of(spacing) || entry.is_command());
        }
        self.0.push((tick, Entry::Hash(hash)));
    }

    pub fn commands(&self) -> impl Iterator<Item = &(u64, Entry)> {
        self.0.iter().filter(|(_, entry)| entry.is_command())
    }

    pub fn commands_at(&self, tick: u64) -> usize {
        let latest = self.0.iter().rev().take_while(|(at, _)| *at == tick);
        latest.filter(|(_, entry)| entry.is_command()).count()
    }
}

/// All that it takes to repeat a run, and to know that the repeat is exact.
///
/// Get one from [`Simulation::recording`](crate::Simulation::recording), and follow it with
/// [`Simulation::replay`](crate::Simulation::replay).
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Recording(pub(crate) Content);

/// A snapshot starts with the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Content {
    #[serde(deserialize_with = "Stored::deserialize")]
    pub scenario: Scenario,
    pub journal: Journal,
    pub tick: u64,
    pub hash: StateHash,
}

impl Recording {
    pub(crate) fn new(scenario: Scenario, journal: Journal, tick: u64, hash: StateHash) -> Self {
        Self(Content { scenario, journal, tick, hash })
    }

    /// Reads a `.gprec` file. Messages call it `name`.
    pub fn read(name: &str, source: impl Read + Seek) -> Result<Self> {
        let read = || {
            let mut file = Reader::open(Kind::Recording, source)?;
            let recording = Self::read_from(&mut file)?;
            file.finish().map(|()| recording)
        };
        read().map_err(|error| error.in_file(name))
    }

    pub(crate) fn read_from(file: &mut Reader<impl Read>) -> Result<Self> {
        let content: Content = file.json()?;
        content.scenario.check()?;
        let entries = &content.journal.0;
        let valid = |(tick, entry): &(u64, Entry)| {
            *tick <= content.tick
                && !matches!(entry, Entry::Command(command) if !content.scenario.can_run(command))
        };
        sound(content.tick <= LAST_TICK, "its tick")?;
        sound(
            entries.is_sorted_by_key(|(tick, _)| tick) && entries.iter().all(valid),
            "its commands",
        )?;
        Ok(Self(content))
    }

    /// Writes a `.gprec` file.
    pub fn write(&self, sink: impl Write) -> Result<()> {
        let mut file = Writer::start(Kind::Recording, sink)?;
        file.json(&self.0)?;
        file.finish()
    }

    /// The scenario that it starts from.
    pub fn scenario(&self) -> &Scenario {
        &self.0.scenario
    }

    /// The tick at which it ends.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// How many commands it holds beyond the scenario's events.
    pub fn commands(&self) -> usize {
        self.0.journal.commands().count()
    }

    /// How many hashes a replay checks.
    pub fn checks(&self) -> usize {
        self.0.journal.0.len() - self.commands() + 1
    }
}
