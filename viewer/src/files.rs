//! What the app asks of the place that it runs in: a desktop's folders, or a browser's storage.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use gigaplate_engine::{FileKind, Organism, Scenario, ScenarioBuilder, file_kind};

use crate::share::Outlook;
use crate::world::Start;

/// Those of the last few worlds are kept.
pub const AUTOSAVES: usize = 3;

pub type Bytes = Arc<Vec<u8>>;

#[cfg(target_arch = "wasm32")]
mod in_one_piece {
    pub use gigaplate_engine::wire::serialize;

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        from: D,
    ) -> Result<super::Bytes, D::Error> {
        gigaplate_engine::wire::deserialize(from).map(super::Bytes::new)
    }
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct File {
    pub name: String,
    #[cfg_attr(target_arch = "wasm32", serde(with = "in_one_piece"))]
    pub bytes: Bytes,
    /// Where it came from, for a scenario that names pictures beside it.
    pub path: Option<PathBuf>,
    /// Those that came with it, where there are no folders.
    pub pictures: Vec<(String, Vec<u8>)>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Autosave {
    /// Each world has a number, and replaces only its own earlier autosave.
    pub world: u64,
    #[cfg_attr(target_arch = "wasm32", serde(with = "in_one_piece"))]
    pub bytes: Bytes,
    /// Whether the world is being left, so that a reload of a page should not return to it.
    #[cfg_attr(not(target_arch = "wasm32"), expect(dead_code))]
    pub is_last: bool,
}

pub enum Wish {
    /// Let the user choose a file to open.
    Choose,
    /// A page takes its own.
    #[cfg(not(target_arch = "wasm32"))]
    Dropped(egui::DroppedFileHandle),
    /// Let the user choose where this goes.
    Save(File),
    Autosave(Autosave),
    /// Open one of [`Files::autosaves`].
    Resume(usize),
    KeepLibrary(String),
    /// Only a page is asked.
    #[cfg_attr(not(target_arch = "wasm32"), expect(dead_code))]
    OfPage(Favour),
}

#[cfg_attr(not(target_arch = "wasm32"), expect(dead_code))]
pub enum Favour {
    ShareWorld(File, Outlook),
    ShareOrganism(Organism),
    ShowCheck,
}

pub enum Answer {
    Opened(File),
    Done(String),
    Failed(String),
}

pub trait Files {
    /// It must not keep the frame waiting.
    fn ask(&mut self, wish: Wish);
    fn answer(&mut self) -> Option<Answer>;
    /// Shows any dialog that a wish has opened.
    fn show(&mut self, ctx: &egui::Context);
    /// The age of each, the latest first.
    fn autosaves(&self) -> Vec<Duration>;
    /// The name and text of the user's library of organisms.
    fn library(&self) -> Result<(String, String), String>;
}

pub enum Contents {
    World(Start),
    Organisms(Vec<Organism>),
}

pub fn file_of(organisms: &[Organism]) -> String {
    organisms.iter().fold("format = 1\n".to_owned(), |text, organism| format!("{text}\n{organism}"))
}

impl File {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: Arc::new(bytes), path: None, pictures: Vec::new() }
    }

    /// Goes by the first bytes, whatever the name says.
    pub fn contents(self) -> Result<Contents, String> {
        let refusal = |what: &dyn std::fmt::Display| {
            let wanted = "a scenario, a snapshot, a recording or a file of organisms";
            format!("{}: this is {what}, not {wanted}", self.name)
        };
        let text = match file_kind(&self.bytes) {
            Some(FileKind::Snapshot | FileKind::Recording) => {
                return Ok(Contents::World(Start::saved(self)));
            }
            Some(other) => return Err(refusal(&other)),
            None => str::from_utf8(&self.bytes).map_err(|_| refusal(&"no UTF-8 text"))?,
        };
        let start = |builder| Contents::World(Start::scenario(builder));
        match (Organism::read(&self.name, text).map_err(|error| error.to_string())?, &self.path) {
            (Some(organisms), _) if organisms.is_empty() => Err(refusal(&"empty")),
            (Some(organisms), _) => Ok(Contents::Organisms(organisms)),
            (None, Some(path)) => Scenario::from_file(path).map(start).map_err(|e| e.to_string()),
            (None, None) => {
                let supply = |builder: ScenarioBuilder, (name, png): (String, _)| {
                    builder.picture(&name, png)
                };
                Ok(start(
                    self.pictures.into_iter().fold(Scenario::from_toml(&self.name, text), supply),
                ))
            }
        }
    }
}
