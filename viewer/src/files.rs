//! What the app asks of the place that it runs in: a desktop's folders, or a browser's storage.

use std::path::PathBuf;
use std::sync::Arc;

use gigaplate_engine::{Design, FileKind, Scenario, file_kind};

use crate::world::Start;

pub type Bytes = Arc<Vec<u8>>;

#[derive(Debug, Clone)]
pub struct File {
    pub name: String,
    pub bytes: Bytes,
    /// Where it came from, for a scenario that names pictures beside it.
    pub path: Option<PathBuf>,
}

pub enum Wish {
    /// Let the user choose a file to open.
    Choose,
    Dropped(egui::DroppedFileHandle),
    /// Let the user choose where this goes.
    Save(File),
    /// Keep this snapshot. Each world has a number, and replaces only its own earlier autosave.
    Autosave(u64, Bytes),
    /// Open one of [`Files::autosaves`].
    Resume(usize),
    KeepLibrary(String),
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
    /// A few words on each, the latest first.
    fn autosaves(&self) -> Vec<String>;
    /// The name and text of the user's library of organisms.
    fn library(&self) -> Result<(String, String), String>;
}

pub enum Contents {
    World(Start),
    Organisms(Vec<Design>),
}

impl File {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: Arc::new(bytes), path: None }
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
        match (Design::read(&self.name, text).map_err(|error| error.to_string())?, &self.path) {
            (Some(designs), _) if designs.is_empty() => Err(refusal(&"empty")),
            (Some(designs), _) => Ok(Contents::Organisms(designs)),
            (None, Some(path)) => Scenario::from_file(path).map(start).map_err(|e| e.to_string()),
            (None, None) => Ok(start(Scenario::from_toml(&self.name, text))),
        }
    }
}
