//! A recording: a scenario, the commands that came from outside it, and hashes along the way.

use std::io::{Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::container::{JsonSection, Kind, Reader, Section, Writer};
use crate::common::error::{Result, ensure_valid};
use crate::common::state_hash::StateHash;
use crate::model::rules::RULES_VERSION;
use crate::scenario::Scenario;
use crate::scenario::stored;
use crate::simulation::journal::{Entry, Journal};

/// Beyond any real run, and low enough that sums of ticks cannot overflow.
const MAX_TICK: u64 = 1 << 62;

/// Everything needed to repeat a run, and to check that the repeat is exact.
///
/// Get one from [`Simulation::recording`](crate::Simulation::recording), and follow it with
/// [`Simulation::replay`](crate::Simulation::replay).
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Recording(pub(super) RecordingSection);

/// The section `recording`, which is also the first of a snapshot.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordingSection {
    #[serde(deserialize_with = "stored::read_unchecked")]
    pub scenario: Scenario,
    /// The version of the rules at tick 0.
    pub rules: u32,
    pub journal: Journal,
    pub tick: u64,
    pub hash: StateHash,
}

impl JsonSection for RecordingSection {
    fn parse(text: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(text)
    }
}

impl RecordingSection {
    /// Whether it continues a world that started from this scenario and version of the rules, and
    /// has reached the tick `now` with this journal.
    pub fn continues(
        &self,
        (scenario, rules): (&Scenario, u32),
        journal: &Journal,
        now: u64,
    ) -> bool {
        // Compare scenarios as stored, since storing turns a default into the value it stands for.
        let stored = |scenario: &Scenario| serde_json::to_string(scenario).ok();
        let mut changes = self.journal.changes();
        journal.changes().all(|own| changes.next() == Some(own))
            && changes.next().map_or(self.tick, |&(tick, _)| tick) >= now
            && self.rules == rules
            && self.scenario.organisms.starts_with(&scenario.organisms)
            && stored(&scenario.with_organisms_of(&self.scenario)) == stored(&self.scenario)
    }
}

impl Recording {
    /// Reads a `.gprec` file. Errors call the file `name`.
    pub fn read(name: &str, source: impl Read + Seek) -> Result<Self> {
        let read = || {
            let mut file = Reader::open(Kind::Recording, source)?;
            let recording = Self::read_from(&mut file)?;
            file.finish().map(|()| recording)
        };
        read().map_err(|error| error.in_file(name))
    }

    pub(super) fn read_from(file: &mut Reader<impl Read>) -> Result<Self> {
        let content: RecordingSection = file.json(Section::Recording)?;
        content.scenario.check()?;
        let entries = &content.journal.0;
        let valid = |(tick, entry): &(u64, Entry)| {
            *tick <= content.tick
                && !matches!(entry, Entry::Command(command) if !content.scenario.is_valid_command(command))
        };
        ensure_valid(content.tick <= MAX_TICK, "its tick")?;
        ensure_valid(
            entries.is_sorted_by_key(|(tick, _)| tick) && entries.iter().all(valid),
            "its commands",
        )?;
        content.scenario.check_recorded_code(content.journal.commands())?;
        // Rules 1 came before the model language.
        let can_declare = content.rules > 1 || content.scenario.declarations.is_empty();
        let recording = Self(content);
        let versions = recording.rules().into_iter().map(|(_, version)| version);
        let versions_rise =
            [0].into_iter().chain(versions).chain([RULES_VERSION + 1]).is_sorted_by(|a, b| a < b);
        ensure_valid(versions_rise && can_declare, "the version of its rules").map(|()| recording)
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

    /// Each version of the rules that the run has used, as (first tick, version).
    /// There is more than one if it continued from a file of an earlier release.
    pub fn rules(&self) -> Vec<(u64, u32)> {
        let later = self.0.journal.0.iter().filter_map(|(tick, entry)| match entry {
            Entry::Rules(version) => Some((*tick, *version)),
            _ => None,
        });
        [(0, self.0.rules)].into_iter().chain(later).collect()
    }
}
