//! The messages between the window and the driver, and the channels that carry them.

use std::sync::Arc;
use std::time::Duration;

use async_channel::{Receiver, Sender};
use gigaplate_engine::viewing::{Drawing, Highlight, Layer, Legend, LineageSummary, PaintedDisc};
use gigaplate_engine::{
    Command, Inspection, Portrait, Scenario, Size, Statistics, Stop, TraitHistogram, View,
};

use super::opening::Start;
use super::scenario_text::{Mistake, ScenarioText};
use super::series::Series;
use crate::storage::file::File;
use crate::storage::link::{SharedWorld, Viewpoint};
use crate::storage::requests::Autosave;

/// What the window wants drawn.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct PictureSpec {
    pub view: View,
    pub highlight: Highlight,
    pub layers: Vec<Layer>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum Request {
    Open(Start),
    /// With the count of pictures and opened worlds that the window has received. Pictures share a
    /// buffer, so the driver draws the next only when the window has received them all.
    Draw(PictureSpec, u64),
    /// In ticks per second, from zero to infinity.
    Speed(f64),
    Step,
    Command(Command),
    Seek(u64),
    /// Pause at this tick, and cancel any seek.
    Pause,
    /// Go back to one of the histories that are [set aside](Status::set_aside).
    RestoreHistory(usize),
    Inspect([u32; 2]),
    Locate(Highlight),
    WantHistograms(bool),
    ExportSnapshot,
    ExportRecording,
    Share(Viewpoint),
    /// Check an edit of a text, and keep it in the autosave. The driver does it because a scenario's
    /// pictures can take seconds to decode.
    CheckEdit(Box<ScenarioText>, String),
}

impl Request {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_))
    }
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Picture {
    pub spec: PictureSpec,
    pub drawing: Drawing,
    pub legend: Legend,
}

#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Status {
    pub tick: u64,
    /// The furthest tick of this history.
    pub last_tick: u64,
    /// The tick that a seek is heading for.
    pub target: Option<u64>,
    pub keyframes: Vec<u64>,
    /// The last tick of each history that is set aside, and its number of commands.
    pub set_aside: Vec<(u64, usize)>,
    pub ticks_per_second: f64,
    pub stop: Option<Stop>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct WorldInfo {
    pub scenario: Scenario,
    pub text: ScenarioText,
    /// An edit of the text that its autosave held.
    pub edit: Option<String>,
    pub backend: String,
    /// If the world was shrunk for this device: the scenario's own size, and how to open it at that
    /// size.
    pub shrunk_from: Option<(Size, Start)>,
    /// The same scenario with the next seed.
    pub next_seed: Option<Start>,
    pub viewpoint: Option<Viewpoint>,
    /// Whether it starts running. None keeps the current setting.
    pub running: Option<bool>,
    /// The patterns that [resume](crate::storage::autosaves::files_to_resume) it.
    pub name_patterns: Vec<String>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    pub statistics: Statistics,
    /// In the order of [`PARAMETERS`](gigaplate_engine::PARAMETERS).
    pub parameters: Vec<f64>,
    /// In the order of [`Scenario::values`].
    pub values: Vec<f64>,
    pub series: Series,
    pub cautions: Vec<String>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct CheckedEdit {
    pub text: String,
    pub outcome: Result<Start, Mistake>,
    /// How long the check took.
    pub cost: Duration,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum Update {
    /// What slow operation the driver is busy with. None when that has ended.
    Busy(Option<String>),
    Opened(Box<WorldInfo>),
    Status(Status),
    Picture(Box<Picture>),
    Summary(Box<Summary>),
    LineageSummary(Arc<LineageSummary>),
    Histograms(Vec<TraitHistogram>),
    Painted(Vec<PaintedDisc>),
    Inspection(Box<Inspection>),
    /// What the body that was clicked grows.
    Portrait(Box<Portrait>),
    Located(Option<[u32; 2]>),
    /// The highlighted species has died out, or the clade has rejoined its parent.
    HighlightGone(Highlight),
    Export(File),
    /// The world for a link, and a name for its recording.
    Shared(SharedWorld, String),
    EditChecked(Box<CheckedEdit>),
    Autosave(Autosave),
    /// A command has set a history aside: its index, and its last tick.
    SetAside(usize, u64),
    /// The driver has paused by itself.
    Paused,
    Failed(String),
    /// The error message, a size that fits, and how to open the world at that size.
    TooLarge(String, Size, Start),
}

/// The window's side of the channels. The driver ends when `requests` is closed.
#[derive(Clone)]
pub struct Connection {
    pub requests: Sender<Request>,
    pub updates: Receiver<Update>,
}

/// The driver's side of the channel of updates.
pub struct UpdateSender(pub Box<dyn Fn(Update) + Send + Sync>);

impl UpdateSender {
    pub fn send(&self, update: Update) {
        self.0(update);
    }
}

/// Makes both channels. Each update wakes `window`.
pub fn connect(window: &egui::Context) -> (Connection, Receiver<Request>, UpdateSender) {
    let ((requests, inbox), (outbox, updates), window) =
        (async_channel::unbounded(), async_channel::unbounded(), window.clone());
    let send = move |update| {
        // This fails only once the window has closed.
        let _ = outbox.try_send(update);
        window.request_repaint();
    };
    (Connection { requests, updates }, inbox, UpdateSender(Box::new(send)))
}
