//! Gigaplate's window: fly from a whole world down to one cell, understand it, and interfere.
//!
//! A driver owns the simulation and runs beside the window. Panels read what it has told them and
//! send it orders, so a slow tick never holds up a frame. Only `native` and `page` know threads
//! and files.
//!
//! ```no_run
//! use gigaplate_viewer::{BackendChoice, Start};
//!
//! let genesis = gigaplate_engine::Scenario::built_in("genesis")?;
//! gigaplate_viewer::show(Start::fitted(genesis), &BackendChoice::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

mod app;
mod autosaves;
mod camera;
mod contents;
mod device;
mod files;
#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod page;
mod render;
mod screenshots;
mod share;
#[cfg(test)]
mod tests;
mod ui;
mod world;

pub use device::BackendChoice;
#[cfg(not(target_arch = "wasm32"))]
pub use native::{Error, show};
// For `gigaplate bench --window`, and no part of the API.
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use native::{FrameCost, Measurements, measure};
pub use world::Start;

const IN_PAGE: bool = cfg!(target_arch = "wasm32");
