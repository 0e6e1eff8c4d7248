//! A recording: a scenario, the commands that came from outside it, and hashes along the way.

use std::io::{Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::{Kind, Reader, Section, Writer};
use crate::common::error::{Result, sound};
use crate::common::state_hash::StateHash;
use crate::model::command::Command;
use crate::model::rules::RULES_VERSION;
use crate::scenario::Scenario;
use crate::scenario::stored::Stored;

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
    /// The world goes on under this version of the rules.
    Rules(u32),
}

impl Entry {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_))
    }

    /// Whether the history depends on it.
    pub fn is_change(&self) -> bool {
        !matches!(self, Self::Hash(_))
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
            self.0.retain(|(at, entry)| at.is_multiple_of(spacing) || entry.is_change());
        }
        self.0.push((tick, Entry::Hash(hash)));
    }

    pub fn changes(&self) -> impl Iterator<Item = &(u64, Entry)> {
        self.0.iter().filter(|(_, entry)| entry.is_change())
    }

    /// How many entries of a kind it has at its latest tick.
    pub fn count_at(&self, tick: u64, is_of_kind: fn(&Entry) -> bool) -> usize {
        let latest = self.0.iter().rev().take_while(|(at, _)| *at == tick);
        latest.filter(|(_, entry)| is_of_kind(entry)).count()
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
    /// The version of the rules at tick 0.
    pub rules: u32,
    pub journal: Journal,
    pub tick: u64,
    pub hash: StateHash,
}

impl Content {
    /// Whether it goes on from a world of this scenario and first rules, with this journal, at `now`.
    pub fn continues(
        &self,
        (scenario, rules): (&Scenario, u32),
        journal: &Journal,
        now: u64,
    ) -> bool {
        // A scenario that has been through a file has lost the form that its values were given in.
        let stored = |scenario: &Scenario| serde_json::to_string(scenario).ok();
        let mut commands = self.journal.changes();
        journal.changes().all(|own| commands.next() == Some(own))
            && commands.next().map_or(self.tick, |&(tick, _)| tick) >= now
            && self.rules == rules
            && self.scenario.organisms.starts_with(&scenario.organisms)
            && stored(&self.enrol(scenario)) == stored(&self.scenario)
    }

    /// `scenario` with the organisms and markers that its commands bring in.
    pub fn enrol(&self, scenario: &Scenario) -> Scenario {
        let (organisms, markers) = (self.scenario.organisms.clone(), self.scenario.markers.clone());
        Scenario { organisms, markers, ..scenario.clone() }
    }
}

impl Recording {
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
        let content: Content = file.json(Section::Recording)?;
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
        let recording = Self(content);
        let versions = recording.rules().into_iter().map(|(_, version)| version);
        let rising =
            [0].into_iter().chain(versions).chain([RULES_VERSION + 1]).is_sorted_by(|a, b| a < b);
        sound(rising, "the version of its rules").map(|()| recording)
    }

    /// Writes a `.gprec` file.
    pub fn write(&self, sink: impl Write) -> Result<()> {
        let mut file = Writer::start(Kind::Recording, sink)?;
        file.json(Section::Recording, &self.0)?;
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

    /// Whether the world that `earlier` leads to can [follow](crate::Simulation::follow) this.
    pub fn continues(&self, Self(earlier): &Self) -> bool {
        self.0.continues((&earlier.scenario, earlier.rules), &earlier.journal, earlier.tick)
    }

    /// How many commands it holds beyond the scenario's events.
    pub fn commands(&self) -> usize {
        self.0.journal.changes().filter(|(_, entry)| entry.is_command()).count()
    }

    /// How many hashes a replay checks.
    pub fn checks(&self) -> usize {
        self.0.journal.0.len() - self.0.journal.changes().count() + 1
    }

    /// Each version of the rules that the run has been under, after the tick from which it holds.
    /// There is more than one if it went on from a file of an earlier release.
    pub fn rules(&self) -> Vec<(u64, u32)> {
        let later = self.0.journal.0.iter().filter_map(|(tick, entry)| match entry {
            Entry::Rules(version) => Some((*tick, *version)),
            _ => None,
        });
        [(0, self.0.rules)].into_iter().chain(later).collect()
    }
}
