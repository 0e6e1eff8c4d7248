//! The world's side of the app, and the messages that pass between it and the window.

mod autosaver;
mod chores;
mod driver;
mod opening;
mod pace;
mod sizing;
mod timeline;
mod timeline_file;

use std::sync::Arc;
use std::time::Duration;

use async_channel::{Receiver, Sender};
use gigaplate_engine::{
    Backend, Drawing, Highlight, Inspection, Layer, Legend, Organism, Outline, PaintedDisc,
    Scenario, Size, Statistics, Stop, TraitHistogram, View,
};

pub use self::driver::Driver;
pub use self::opening::Start;
pub use self::sizing::SIZES;
#[cfg(test)]
pub use self::sizing::fit;
pub use self::timeline::Timeline;
pub use self::timeline_file::is_timeline;
use crate::files::{Autosave, File};
use crate::share::Outlook;

pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// What the window wants drawn.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Sight {
    pub view: View,
    pub highlight: Highlight,
    pub layers: Vec<Layer>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum Order {
    Open(Start),
    /// With the number of shots and new worlds that the window has taken in. Shots share a buffer,
    /// so the next waits until that is all of them.
    Look(Sight, u64),
    /// Ticks a second, from zero to infinity.
    Speed(f64),
    Step,
    /// In the words of [`Simulation::command`](gigaplate_engine::Simulation::command).
    Command(String),
    /// The same, less `do` and the organism.
    Inoculate(Organism, String),
    Seek(u64),
    /// Stay here, on the way to a tick.
    Halt,
    /// Go back to one of the histories that are [set aside](Status::set_aside).
    Restore(usize),
    Inspect([u32; 2]),
    Locate(Highlight),
    WantHistograms(bool),
    ExportSnapshot,
    ExportRecording,
    Share(Outlook),
}

impl Order {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Inoculate(..))
    }
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Shot {
    pub sight: Sight,
    pub drawing: Drawing,
    pub legend: Legend,
}

#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Status {
    pub tick: u64,
    /// The furthest tick of this history.
    pub horizon: u64,
    /// The tick that it is on its way to.
    pub target: Option<u64>,
    pub keyframes: Vec<u64>,
    /// The last tick of each history that is set aside, and its number of commands.
    pub set_aside: Vec<(u64, usize)>,
    pub ticks_per_second: f64,
    pub stop: Option<Stop>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct About {
    pub scenario: Scenario,
    pub backend: String,
    /// The scenario's own size and the same world at it, if this device was given a smaller one.
    pub shrunk_from: Option<(Size, Start)>,
    /// The same scenario with the next seed.
    pub next_seed: Option<Start>,
    pub outlook: Option<Outlook>,
    /// Whether it is to run, unless that stays as it was.
    pub running: Option<bool>,
    /// How to [resume](crate::files::Wish::Resume) it.
    pub wanted: Vec<String>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Count {
    pub statistics: Statistics,
    /// In the order of [`PARAMETERS`](gigaplate_engine::PARAMETERS).
    pub parameters: Vec<f64>,
    pub cautions: Vec<String>,
}

#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum News {
    /// What the driver is at, when that takes a while.
    Busy(Option<String>),
    Opened(Box<About>),
    Status(Status),
    Shot(Box<Shot>),
    Count(Box<Count>),
    Outline(Arc<Outline>),
    Histograms(Vec<TraitHistogram>),
    Painted(Vec<PaintedDisc>),
    Inspection(Box<Inspection>),
    Located(Option<[u32; 2]>),
    /// The highlighted species has died out, or the clade has rejoined its parent.
    Gone(Highlight),
    Export(File),
    /// The recording, for a link.
    Shared(File, Outlook),
    Autosave(Autosave),
    /// A command has set this history aside, which ended at this tick.
    SetAside(usize, u64),
    /// It has stopped by itself.
    Paused,
    Failed(String),
    /// With a size that fits, and the same world at that size.
    TooLarge(String, Size, Start),
}

/// The window's end. The driver ends when it is closed.
pub struct Link {
    pub orders: Sender<Order>,
    pub news: Receiver<News>,
}

/// The driver's end.
pub struct Post(pub Box<dyn Fn(News) + Send + Sync>);

impl Post {
    pub fn send(&self, news: News) {
        self.0(news);
    }
}

/// Waits for all the work that a backend has been given.
pub async fn finish(backend: &Backend) -> gigaplate_engine::Result<()> {
    match backend {
        Backend::Gpu(gpu) => Ok(gpu.finished().await?),
        _ => Ok(()),
    }
}

/// How long a backend takes to say that it has finished nothing. Firefox says so on a timer of 100 ms.
async fn latency(backend: &Backend) -> gigaplate_engine::Result<Duration> {
    let mut shortest = Duration::MAX;
    finish(backend).await?;
    for _ in 0..3 {
        let start = web_time::Instant::now();
        finish(backend).await?;
        shortest = shortest.min(start.elapsed());
    }
    Ok(shortest)
}

/// The window's end, and the two halves of the driver's.
pub fn connect(window: &egui::Context) -> (Link, Receiver<Order>, Post) {
    let ((orders, inbox), (outbox, news), window) =
        (async_channel::unbounded(), async_channel::unbounded(), window.clone());
    let post = move |news| {
        // With the window gone, nobody is left to tell.
        let _ = outbox.try_send(news);
        window.request_repaint();
    };
    (Link { orders, news }, inbox, Post(Box::new(post)))
}
