//! What the runs of a sweep start from, and how a plan's keys change it.

use std::fmt;
use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use super::settings::SIZE_KEY;
use crate::backend::Backend;
use crate::common::error::{Error, Result};
use crate::experiment::error;
use crate::experiment::source::kind_of;
use crate::model::command::ResolvedCommand;
use crate::model::rules::random::hash_combine;
use crate::model::rules_1::RulesVersion;
use crate::scenario::{Command, Files, InputValue, Scenario, ScenarioBuilder};
use crate::simulation::replicates::SharedSetUp;
use crate::simulation::{Simulation, Stop};
use crate::storage::{FileKind, Snapshot};

/// Under this key, a plan lists what to do to a snapshot.
const EVENTS_KEY: &str = "events";

/// What every run of a sweep starts from: a scenario or a snapshot.
#[derive(Debug, Clone)]
pub struct SweepSource(Source);

#[derive(Debug, Clone)]
enum Source {
    Scenario(ScenarioBuilder),
    /// With the files that a plan's events may name.
    Snapshot(Arc<SavedWorld>, Files),
}

/// Held in memory, so that all runs start alike whatever becomes of its file.
struct SavedWorld {
    name: String,
    bytes: Vec<u8>,
    scenario: Scenario,
    tick: u64,
}

impl fmt::Debug for SavedWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// A source with one combination of values.
#[derive(Clone)]
pub(super) struct Start {
    /// A snapshot's has the organisms and markers that its commands will bring.
    pub scenario: Scenario,
    /// For a snapshot, what changes its parameters and values, then its seed, and then its events.
    pub commands: Vec<Command>,
    /// The commands as they would be recorded, but with any sample drawn from a fixed key.
    pub resolved: Vec<ResolvedCommand>,
    /// None if another seed needs a start of its own.
    set_up: Option<Arc<SharedSetUp>>,
}

impl Start {
    /// The start of a replicate, if it differs only in its seed.
    pub fn with_seed(&self, seed: u64) -> Option<Self> {
        let scenario = self.set_up.as_ref().map(|_| Scenario { seed, ..self.scenario.clone() })?;
        Some(Self {
            scenario,
            commands: Vec::new(),
            resolved: Vec::new(),
            set_up: self.set_up.clone(),
        })
    }
}

impl SweepSource {
    /// Opens a built-in scenario by its name, or a scenario or a snapshot by its path.
    pub fn open(source: &str) -> error::Result<Self> {
        Ok(Self::open_from(Path::new(""), source)?)
    }

    /// A scenario, whose overrides come before the plan's.
    pub fn scenario(scenario: ScenarioBuilder) -> Self {
        Self(Source::Scenario(scenario))
    }

    /// The bytes of a `.gplate` file. Errors call it `name`.
    pub fn snapshot(name: &str, bytes: Vec<u8>) -> error::Result<Self> {
        Ok(Self::read_snapshot(name, bytes, Path::new(""))?)
    }

    /// Supplies a file that a key names, as [`ScenarioBuilder::picture`] does.
    pub fn with_file(self, name: &str, bytes: Vec<u8>) -> Self {
        Self(match self.0 {
            Source::Scenario(builder) => Source::Scenario(builder.picture(name, bytes)),
            Source::Snapshot(saved, files) => Source::Snapshot(saved, files.with(name, bytes)),
        })
    }

    pub(super) fn open_from(folder: &Path, source: &str) -> Result<Self> {
        let path = folder.join(source);
        let name = path.display().to_string();
        match kind_of(folder, source) {
            None => Scenario::open_from(folder, source).map(Self::scenario),
            Some(FileKind::Snapshot) => {
                let bytes =
                    fs::read(&path).map_err(|error| Error::input(format!("{name}: {error}")));
                Self::read_snapshot(&name, bytes?, folder)
            }
            Some(other) => {
                Err(Error::input(format!("{name}: this is {other}, not a scenario or a snapshot")))
            }
        }
    }

    fn read_snapshot(name: &str, bytes: Vec<u8>, folder: &Path) -> Result<Self> {
        let recording = Snapshot::open(name, Cursor::new(&bytes))?.recording().clone();
        let (scenario, tick) = (recording.scenario().clone(), recording.tick());
        Ok(Self(Source::Snapshot(
            SavedWorld { name: name.to_owned(), bytes, scenario, tick }.into(),
            Files::in_folder(folder),
        )))
    }

    pub(super) fn first_tick(&self) -> u64 {
        match &self.0 {
            Source::Scenario(_) => 0,
            Source::Snapshot(saved, _) => saved.tick,
        }
    }

    /// A hash of what a [`Start`] does not hold.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.0 {
            Source::Scenario(_) => 0,
            Source::Snapshot(saved, _) => {
                saved.bytes.iter().copied().map(u64::from).fold(0, hash_combine)
            }
        }
    }

    /// Applies keys in order, and then any seed.
    pub(super) fn with(&self, keys: &[(&str, &InputValue)], seed: Option<u64>) -> Result<Start> {
        match &self.0 {
            Source::Scenario(builder) => {
                let set = |builder: ScenarioBuilder, &(key, value)| builder.set_parsed(key, value);
                let builder = keys.iter().fold(builder.clone(), set);
                let scenario = seed.into_iter().fold(builder, ScenarioBuilder::seed).build()?;
                // A sample of a snapshot is drawn when the scenario is read.
                let draws = scenario.events.iter().any(|event| event.command.sample().is_some());
                let set_up = (!draws).then(|| SharedSetUp::for_replicates_of(&scenario));
                Ok(Start { scenario, commands: Vec::new(), resolved: Vec::new(), set_up })
            }
            Source::Snapshot(saved, files) => saved.with(keys, seed, files),
        }
    }

    /// The world, and the commands to give it before its first tick.
    pub(super) async fn open_world(
        &self,
        Start { scenario, mut commands, set_up, .. }: Start,
        backend: &Backend,
    ) -> Result<(Simulation, Vec<Command>)> {
        let world = match &self.0 {
            Source::Scenario(_) => {
                let set_up = set_up.unwrap_or_else(SharedSetUp::none);
                Simulation::start_sharing(&scenario, backend, RulesVersion::CURRENT, set_up).await?
            }
            Source::Snapshot(saved, _) => {
                let snapshot = Snapshot::open(&saved.name, Cursor::new(&saved.bytes))?;
                Simulation::load(snapshot, backend).await?
            }
        };
        if let Some(Stop::Condition(name)) = world.stopped() {
            commands.push(Command::lift(Some(name)));
        }
        Ok((world, commands))
    }
}

impl SavedWorld {
    fn with(
        &self,
        keys: &[(&str, &InputValue)],
        seed: Option<u64>,
        files: &Files,
    ) -> Result<Start> {
        let mut scenario = self.scenario.clone();
        let (mut commands, mut document) = (Vec::new(), InputValue::arguments("", []));
        for &(key, value) in keys {
            if key.split('.').next() == Some(EVENTS_KEY) {
                document.set(key, value.clone())?;
            } else if key != SIZE_KEY {
                let refused = |error| {
                    value.error(format!(
                        "on a snapshot, a plan changes only parameters, values and events: {error}"
                    ))
                };
                commands.push(Command::set_override(key, &value.to_string()).map_err(refused)?);
            } else if value.text()?.parse() != Ok(scenario.size) {
                return Err(value.error(format!("the snapshot's world is {}", scenario.size)));
            }
        }
        commands.extend(seed.map(Command::reseed));
        scenario.seed = seed.unwrap_or(scenario.seed);
        for event in document.get(EVENTS_KEY).map_or(&[][..], InputValue::items) {
            commands.push(Command::from_table(event, files)?);
        }
        let model = scenario.compile(scenario.first_values(), true)?;
        let mut resolved = Vec::new();
        for command in &commands {
            // Any key will do for a check. Each run draws its own sample of cells.
            let (command, world) = ((command, [0; 4]), (&model, self.tick));
            resolved.push(scenario.admit_command(command, world, resolved.iter())?);
        }
        Ok(Start { scenario, commands, resolved, set_up: None })
    }
}
