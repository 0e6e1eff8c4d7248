//! What a world starts from: a scenario, a snapshot or a recording, and changes to it.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::Context;
use gigaplate_engine::{
    BUILT_IN, Backend, FileKind, Recording, Scenario, Simulation, Snapshot, file_kind,
};
use serde_json::Value;

use crate::failure::BadInput;
use crate::options::ScenarioFlags;

pub enum Source {
    Scenario(Scenario),
    /// With the commands that stand for `--set` and `--seed`.
    Snapshot(Snapshot<BufReader<File>>, Vec<String>),
    Recording(Recording),
}

fn open_file(path: &str) -> Result<BufReader<File>, BadInput> {
    File::open(path).map(BufReader::new).map_err(|error| BadInput(format!("{path}: {error}")))
}

pub fn read_recording(path: &str) -> anyhow::Result<Recording> {
    Ok(Recording::read(path, open_file(path)?)?)
}

/// Our own extensions are taken at their word, so that a damaged file is refused as one.
fn kind_of(source: &str) -> Option<FileKind> {
    let path = Path::new(source);
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "gplate" => Some(FileKind::Snapshot),
        Some(extension) if extension == "gprec" => Some(FileKind::Recording),
        // A pipe cannot be read twice.
        _ if !path.is_file() || BUILT_IN.iter().any(|known| known.name == source) => None,
        _ => {
            let mut start = Vec::new();
            File::open(path).ok()?.take(16).read_to_end(&mut start).ok()?;
            file_kind(&start)
        }
    }
}

impl Source {
    pub fn open(source: &str, flags: &ScenarioFlags) -> anyhow::Result<Self> {
        let refuse = |cause: &str| Err(BadInput(format!("{source}: {cause}")).into());
        let has_changes = flags.size.is_some() || flags.seed.is_some() || !flags.set.is_empty();
        match kind_of(source) {
            None => flags.load(source).map(Self::Scenario),
            Some(FileKind::Snapshot) => Self::snapshot(source, flags),
            Some(FileKind::Recording) if has_changes => {
                refuse("--size, --seed and --set cannot change a recording")
            }
            Some(FileKind::Recording) => read_recording(source).map(Self::Recording),
            Some(other) => {
                refuse(&format!("this is {other}, not a scenario, a snapshot or a recording"))
            }
        }
    }

    fn snapshot(source: &str, flags: &ScenarioFlags) -> anyhow::Result<Self> {
        let snapshot = Snapshot::open(source, open_file(source)?)?;
        let size = snapshot.recording().scenario().size();
        if flags.size.is_some_and(|asked| asked != size) {
            return Err(BadInput(format!(
                "{source}: its world is {size}, and --size cannot change that"
            ))
            .into());
        }
        let set = |(key, value): &(String, String)| {
            let value = value.trim().to_lowercase();
            let number = value.replace('_', "").parse::<f64>().map(Value::from).ok();
            let value = number.or(value.parse().map(Value::Bool).ok()).unwrap_or(value.into());
            format!("{{ do = 'set', key = {}, value = {value} }}", Value::from(key.trim()))
        };
        let reseed = flags.seed.map(|seed| format!("{{ do = 'reseed', seed = {seed} }}"));
        Ok(Self::Snapshot(snapshot, flags.set.iter().map(set).chain(reseed).collect()))
    }

    pub fn scenario(&self) -> &Scenario {
        match self {
            Self::Scenario(scenario) => scenario,
            Self::Snapshot(snapshot, _) => snapshot.recording().scenario(),
            Self::Recording(recording) => recording.scenario(),
        }
    }

    pub fn first_tick(&self) -> u64 {
        match self {
            Self::Snapshot(snapshot, _) => snapshot.recording().tick(),
            _ => 0,
        }
    }

    pub async fn start(self, backend: &Backend) -> anyhow::Result<Simulation> {
        Ok(match self {
            Self::Scenario(scenario) => Simulation::new(&scenario, backend).await?,
            Self::Recording(recording) => Simulation::replay(&recording, backend).await?,
            Self::Snapshot(snapshot, commands) => {
                let mut world = Simulation::load(snapshot, backend).await?;
                for command in commands {
                    world
                        .command(&command)
                        .await
                        .context("on a snapshot, --set changes only parameters")?;
                }
                world
            }
        })
    }
}
