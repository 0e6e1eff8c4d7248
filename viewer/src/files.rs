//! What the app asks of the place that it runs in: a desktop's folders, or a browser's storage.

use std::path::PathBuf;
use std::sync::Arc;

use gigaplate_engine::{Organism, Scenario};

use crate::share::Outlook;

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
    /// A scenario's pictures where there are no folders, or the snapshots of a timeline.
    pub companions: Vec<File>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Autosave {
    pub file: File,
    /// The timeline that its world was resumed from.
    pub origin: Option<String>,
    /// How many of the window's commands the driver had taken, if this is a timeline.
    pub commands: Option<u32>,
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
    /// Open the [files of](crate::autosaves::files_of) a world.
    Resume(Vec<String>),
    /// Only a page is asked.
    #[cfg_attr(not(target_arch = "wasm32"), expect(dead_code))]
    OfPage(Favour),
}

#[cfg_attr(not(target_arch = "wasm32"), expect(dead_code))]
pub enum Favour {
    ShareWorld(File, Outlook),
    ShareOrganism(Organism),
    ShowCheck,
    /// A world has opened, and this is how to [resume](Wish::Resume) it.
    Enter(Vec<String>),
}

pub enum Answer {
    Opened(File),
    Done(String),
    Failed(String),
    /// With the [commands](Autosave::commands) of the autosave.
    Autosaved(Option<u32>, Result<(), String>),
}

pub trait Files {
    /// It must not keep the frame waiting.
    fn ask(&mut self, wish: Wish);
    fn answer(&mut self) -> Option<Answer>;
    /// Shows any dialog that a wish has opened.
    fn show(&mut self, ctx: &egui::Context);
    /// The name of each of their files.
    fn autosaves(&self) -> Vec<String>;
    /// The name and text of the user's library of organisms.
    fn library(&self) -> Result<(String, String), String>;
    fn keep_library(&self, text: &str) -> Result<(), String>;
}

/// What is safe in the name of a file.
pub fn plain(name: &str) -> String {
    name.chars()
        .take(40)
        .map(|letter| if letter.is_alphanumeric() { letter } else { '-' })
        .collect()
}

/// Such as `genesis`, or `dish` for `plates/dish.toml`.
pub fn stem(scenario: &Scenario) -> String {
    plain(&std::path::Path::new(scenario.name()).file_stem().unwrap_or_default().to_string_lossy())
}

pub fn file_of(organisms: &[Organism]) -> String {
    organisms.iter().fold("format = 1\n".to_owned(), |text, organism| format!("{text}\n{organism}"))
}

impl File {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: Arc::new(bytes), path: None, companions: Vec::new() }
    }
}
