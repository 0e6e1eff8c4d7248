//! A file in memory, and the names and contents of those that the viewer writes.

use std::path::PathBuf;
use std::sync::Arc;

use gigaplate_engine::{Organism, Recording, Scenario};

pub type Bytes = Arc<Vec<u8>>;

#[cfg(target_arch = "wasm32")]
mod as_byte_string {
    pub use gigaplate_engine::viewing::wire::array::serialize;

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        from: D,
    ) -> Result<super::Bytes, D::Error> {
        gigaplate_engine::viewing::wire::array::deserialize(from).map(super::Bytes::new)
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct File {
    pub name: String,
    #[cfg_attr(target_arch = "wasm32", serde(with = "as_byte_string"))]
    pub bytes: Bytes,
    /// Where it came from, for a scenario that names pictures beside it.
    pub path: Option<PathBuf>,
    /// The pictures of a scenario in a browser, or the snapshots of a timeline.
    pub attachments: Vec<File>,
}

impl File {
    pub fn new(name: String, bytes: impl Into<Bytes>) -> Self {
        Self { name, bytes: bytes.into(), path: None, attachments: Vec::new() }
    }
}

/// Makes `name` safe for use in a file name.
pub fn sanitise_name(name: &str) -> String {
    name.chars()
        .take(40)
        .map(|character| if character.is_alphanumeric() { character } else { '-' })
        .collect()
}

/// Such as `genesis`, or `dish` for `plates/dish.toml`.
pub fn scenario_stem(scenario: &Scenario) -> String {
    sanitise_name(
        &std::path::Path::new(scenario.name()).file_stem().unwrap_or_default().to_string_lossy(),
    )
}

pub fn organisms_to_toml(organisms: &[Organism]) -> String {
    organisms.iter().fold("format = 1\n".to_owned(), |text, organism| format!("{text}\n{organism}"))
}

pub fn encode_recording(recording: &Recording) -> gigaplate_engine::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    recording.write(&mut bytes)?;
    Ok(bytes)
}
