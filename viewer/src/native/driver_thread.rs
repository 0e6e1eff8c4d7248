//! Running the driver on a thread of its own.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use futures_lite::future::{self, FutureExt as _};
use gigaplate_engine::Backend;

use crate::world::driver::Driver;
use crate::world::messages::{Connection, connect};
use crate::world::timeline::Timeline;

/// The driver holds this whenever it may submit GPU work, because wgpu cannot resize a surface
/// while another thread submits.
pub type SubmitLock = Arc<Mutex<()>>;

/// Runs a driver on a thread of its own, until the connection is closed.
pub fn start_driver(
    backend: Backend,
    window: &egui::Context,
    submit_lock: SubmitLock,
) -> (Connection, JoinHandle<Option<Timeline>>) {
    let submits = matches!(backend, Backend::Gpu(_));
    let (connection, requests, updates) = connect(window);
    let driver = Driver::new(backend, requests, updates);
    let thread = std::thread::spawn(move || {
        let mut running = Box::pin(driver.run(async || ()));
        pollster::block_on(future::poll_fn(|context| {
            let _held = submits.then(|| submit_lock.lock().unwrap_or_else(PoisonError::into_inner));
            running.poll(context)
        }))
    });
    (connection, thread)
}
