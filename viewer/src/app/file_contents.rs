//! Reading a file that the user has opened or dropped.

use gigaplate_engine::{FileKind, Organism, Scenario, ScenarioBuilder, decode_text, file_kind};

use crate::storage::file::File;
use crate::world::opening::Start;
use crate::world::timeline_file::is_timeline;

pub enum FileContents {
    World(Start),
    Organisms(Vec<Organism>),
}

impl FileContents {
    /// The kind of file is decided by its first bytes, not by its name.
    pub fn of(file: File) -> Result<Self, String> {
        let wrong_kind = |what: &dyn std::fmt::Display| {
            let expected = "a scenario, a snapshot, a recording or a file of organisms";
            format!("{}: this is {what}, not {expected}", file.name)
        };
        let text = match file_kind(&file.bytes) {
            Some(FileKind::Snapshot | FileKind::Recording) => {
                return Ok(Self::World(Start::saved(file)));
            }
            Some(other) => return Err(wrong_kind(&other)),
            None if is_timeline(&file.bytes) => return Ok(Self::World(Start::saved(file))),
            None => &decode_text(&file.name, &file.bytes).map_err(|error| error.to_string())?,
        };
        let start = |builder| Self::World(Start::fitted(builder));
        match (Organism::read(&file.name, text).map_err(|error| error.to_string())?, &file.path) {
            (Some(organisms), _) if organisms.is_empty() => Err(wrong_kind(&"empty")),
            (Some(organisms), _) => Ok(Self::Organisms(organisms)),
            (None, Some(path)) => Scenario::from_file(path).map(start).map_err(|e| e.to_string()),
            (None, None) => {
                let attach = |builder: ScenarioBuilder, png: File| {
                    builder.picture(&png.name, png.bytes.to_vec())
                };
                Ok(start(
                    file.attachments
                        .into_iter()
                        .fold(Scenario::from_toml(&file.name, text), attach),
                ))
            }
        }
    }
}
