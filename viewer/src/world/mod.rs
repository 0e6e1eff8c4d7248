//! The driver, which owns the simulation and runs beside the window.
//!
//! The window sends it a `Request` and gets back an `Update`, so a slow tick never delays a frame.

mod autosaver;
pub mod driver;
mod keyframes;
pub mod messages;
pub mod opening;
pub mod pacer;
pub mod scenario_text;
pub mod series;
pub mod sizing;
mod tasks;
pub mod timeline;
pub mod timeline_file;
pub mod waiting;
