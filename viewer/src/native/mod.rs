//! The desktop's edge: a window, threads and folders.

mod dialog;
pub(crate) mod folders;
mod measure;
pub(crate) mod offscreen;
mod window;

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use futures_lite::future::{self, FutureExt as _};
use gigaplate_engine::Backend;

pub use self::measure::{FrameCost, Measurements, measure};
pub use self::window::show;
use crate::world::{self, Driver, Link, Timeline};

/// Why the window did not open, or did not end well.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no display, or no driver that can draw on it.
    #[error("no window can be opened: {0}")]
    NoWindow(String),
    /// The graphics device was lost again and again.
    #[error("the GPU was lost, and did not come back: {0}")]
    Lost(String),
    /// The engine failed, or a file could not be written as the window closed.
    #[error(transparent)]
    Engine(#[from] gigaplate_engine::Error),
}

/// The driver holds it whenever it may submit work. wgpu cannot resize a surface while another
/// thread does that.
type Gate = Arc<Mutex<()>>;

/// Runs a driver on a thread of its own, until the link is closed.
pub(crate) fn start_driver(
    backend: Backend,
    window: &egui::Context,
    gate: Gate,
) -> (Link, JoinHandle<Option<Timeline>>) {
    let submits = matches!(backend, Backend::Gpu(_));
    let (link, orders, post) = world::connect(window);
    let driver = Driver::new(backend, orders, post);
    let thread = std::thread::spawn(move || {
        let mut running = Box::pin(driver.run(async || ()));
        pollster::block_on(future::poll_fn(|context| {
            let _held = submits.then(|| gate.lock().unwrap_or_else(PoisonError::into_inner));
            running.poll(context)
        }))
    });
    (link, thread)
}
