//! Gigaplate's window: fly from a whole world down to one cell, understand it, and interfere.
//!
//! ```no_run
//! use gigaplate_viewer::{BackendChoice, Start};
//!
//! let genesis = gigaplate_engine::Scenario::built_in("genesis")?;
//! gigaplate_viewer::show(Start::fitted(genesis), &BackendChoice::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

// The layers, from the bottom up. Each imports only those that are listed before it.
mod target;

mod storage;

mod world;

mod render;

mod ui;

mod app;

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod page;

#[cfg(test)]
mod tests;

pub use app::device::BackendChoice;
// For `gigaplate bench --window`.
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use native::measure::{FrameCost, Measurements, measure};
#[cfg(not(target_arch = "wasm32"))]
pub use native::{error::Error, window::show};
pub use world::opening::Start;
