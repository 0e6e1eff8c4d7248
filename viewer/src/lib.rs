//! Gigaplate's window: fly from a whole world down to one cell, understand it, and interfere.
//!
//! A driver owns the simulation and runs beside the window. Panels read what it has told them and
//! send it orders, so a slow tick never holds up a frame. Only `native` knows threads and files.
//!
//! ```no_run
//! use gigaplate_viewer::{BackendChoice, Start};
//!
//! let genesis = gigaplate_engine::Scenario::built_in("genesis")?;
//! gigaplate_viewer::show(Start::fitted(genesis), &BackendChoice::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The page's edge, which calls the rest there, is a crate of its own.
#![cfg_attr(target_arch = "wasm32", allow(dead_code, clippy::arc_with_non_send_sync))]

mod app;
mod camera;
mod files;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod render;
#[cfg(test)]
mod tests;
mod ui;
mod world;

#[cfg(not(target_arch = "wasm32"))]
pub use native::{BackendChoice, Error, FrameCost, Measurements, measure, show};
pub use world::Start;
