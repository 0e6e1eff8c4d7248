//! What a world starts from: a scenario, a snapshot or a recording, and overrides of its settings.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use super::error::{Error, Result};
use crate::backend::Backend;
use crate::common::size::Size;
use crate::scenario::{BUILT_IN, Command, Scenario, ScenarioBuilder};
use crate::simulation::Simulation;
use crate::storage::{FileKind, Recording, Snapshot, file_kind};

/// Changes to a scenario or a snapshot. The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrides {
    /// The world's size. A snapshot's cannot change.
    pub size: Option<Size>,
    /// The seed. A snapshot goes on with it from its own tick.
    pub seed: Option<u64>,
    /// Keys with their values, such as `light.rate` and `12`. A snapshot takes only parameters
    /// and values.
    pub set: Vec<(String, String)>,
}

impl Overrides {
    /// Opens a built-in scenario or a `.toml` file, with these changes.
    pub fn open_scenario(&self, source: &str) -> Result<ScenarioBuilder> {
        Ok(self.apply(Scenario::open(source)?))
    }

    /// Makes these changes to a scenario.
    pub fn apply(&self, mut builder: ScenarioBuilder) -> ScenarioBuilder {
        for (key, value) in &self.set {
            builder = builder.set(key, value);
        }
        if let Some(size) = self.size {
            builder = builder.size(size);
        }
        if let Some(seed) = self.seed {
            builder = builder.seed(seed);
        }
        builder
    }

    /// The commands that make these changes to a running world.
    fn commands(&self) -> Result<Vec<Command>> {
        let set = self.set.iter().map(|(key, value)| {
            Command::set_override(key, value).map_err(|source| Error::SnapshotOverridden { source })
        });
        set.chain(self.seed.map(Command::reseed).map(Ok)).collect()
    }
}

/// What a world starts from, read and checked but not yet on a backend.
#[non_exhaustive]
pub enum WorldSource {
    /// A new world.
    Scenario(Scenario),
    /// A saved world to resume, and the commands that apply the overrides to it.
    Snapshot(Snapshot<BufReader<File>>, Vec<Command>),
    /// A run to replay.
    Recording(Recording),
}

fn open_file(path: &str) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).map_err(|error| Error::input(format!("{path}: {error}")))
}

/// Reads a file as a recording, whatever its name.
pub fn read_recording(path: &str) -> Result<Recording> {
    Ok(Recording::read(path, open_file(path)?)?)
}

/// Gives `None` for a scenario. The extensions `.gplate` and `.gprec` decide before the content
/// does, so that a damaged snapshot is reported as one and not as a bad scenario.
pub(super) fn kind_of(folder: &Path, source: &str) -> Option<FileKind> {
    let path = folder.join(source);
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "gplate" => Some(FileKind::Snapshot),
        Some(extension) if extension == "gprec" => Some(FileKind::Recording),
        // Only plain files are probed, since a pipe cannot be read twice.
        _ if !path.is_file() || BUILT_IN.iter().any(|known| known.name == source) => None,
        _ => {
            let mut start = Vec::new();
            File::open(path).ok()?.take(16).read_to_end(&mut start).ok()?;
            file_kind(&start)
        }
    }
}

impl WorldSource {
    /// Opens a built-in scenario by its name, or a scenario, snapshot or recording by its path.
    pub fn open(source: &str, overrides: &Overrides) -> Result<Self> {
        match kind_of(Path::new(""), source) {
            None => Ok(Self::Scenario(overrides.open_scenario(source)?.build()?)),
            Some(FileKind::Snapshot) => Self::open_snapshot(source, overrides),
            Some(FileKind::Recording) if *overrides != Overrides::default() => {
                Err(Error::RecordingOverridden { file: source.to_owned() })
            }
            Some(FileKind::Recording) => read_recording(source).map(Self::Recording),
            Some(other) => Err(Error::input(format!(
                "{source}: this is {other}, not a scenario, a snapshot or a recording"
            ))),
        }
    }

    fn open_snapshot(source: &str, overrides: &Overrides) -> Result<Self> {
        let snapshot = Snapshot::open(source, open_file(source)?)?;
        let size = snapshot.recording().scenario().size();
        if overrides.size.is_some_and(|asked| asked != size) {
            return Err(Error::SnapshotResized { file: source.to_owned(), size });
        }
        Ok(Self::Snapshot(snapshot, overrides.commands()?))
    }

    /// The scenario that the world runs.
    pub fn scenario(&self) -> &Scenario {
        match self {
            Self::Scenario(scenario) => scenario,
            Self::Snapshot(snapshot, _) => snapshot.recording().scenario(),
            Self::Recording(recording) => recording.scenario(),
        }
    }

    /// The tick that the world starts at: a snapshot's own, or else 0.
    pub fn first_tick(&self) -> u64 {
        match self {
            Self::Snapshot(snapshot, _) => snapshot.recording().tick(),
            _ => 0,
        }
    }

    /// Sets the world up on a backend, at its first tick.
    pub async fn start(self, backend: &Backend) -> Result<Simulation> {
        Ok(match self {
            Self::Scenario(scenario) => Simulation::new(&scenario, backend).await?,
            Self::Recording(recording) => Simulation::replay(&recording, backend).await?,
            Self::Snapshot(snapshot, commands) => {
                let mut world = Simulation::load(snapshot, backend).await?;
                for command in commands {
                    world.execute(&command).await?;
                }
                world
            }
        })
    }
}
