//! What the app asks of the place that it runs in: a desktop's folders, or a browser's storage.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use gigaplate_engine::Organism;

use crate::share::Outlook;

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

pub fn file_of(organisms: &[Organism]) -> String {
    organisms.iter().fold("format = 1\n".to_owned(), |text, organism| format!("{text}\n{organism}"))
}

impl File {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: Arc::new(bytes), path: None, pictures: Vec::new() }
    }
}
