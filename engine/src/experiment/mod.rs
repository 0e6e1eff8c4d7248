//! Experiments: runs that write their results to a folder, sweeps of many runs, and pictures.
//!
//! The `gigaplate` command is built on this module, so both write the same files. It is absent on
//! `wasm32`, which has no file system.
//!
//! | Command | Library |
//! |---|---|
//! | `run`, `replay` | open a [`WorldSource`], claim a [`RunFolder`], and drive a [`Run`] |
//! | `sweep` | read or make a [`SweepPlan`], and call [`run_sweep`] or [`sweep_table`] |
//! | `render` | [`PictureFile`] |
//!
//! Any world also gives an [`Image`], the frames of a [`Film`], and the report's [`Chart`]s.
//!
//! Long work reports to a callback a few times a second, and stops when that returns
//! [`ControlFlow::Break`](std::ops::ControlFlow::Break).
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use gigaplate_engine::Backend;
//! use gigaplate_engine::experiment::{OutputOptions, Overrides, Run, RunFolder, WorldSource};
//!
//! # pollster::block_on(async {
//! // A snapshot's path in place of "genesis" resumes the run that saved it.
//! let source = WorldSource::open("genesis", &Overrides::default())?;
//! let (start, end) = (source.first_tick(), source.first_tick() + 1000);
//! let folder = RunFolder::claim("out", source.scenario(), start..=end, &OutputOptions::default())?;
//! let mut run = Run::new(source.start(&Backend::auto().await).await?, Some(folder))?;
//! run.run_to(end, |progress| {
//!     println!("tick {}", progress.tick);
//!     ControlFlow::Continue(())
//! })
//! .await?;
//! println!("hash {}", run.finish(None).await?.hash);
//! # Ok::<(), gigaplate_engine::experiment::Error>(()) }).unwrap();
//! ```

mod error;
mod figures;
mod files;
mod pace;
mod render;
mod report;
mod run;
mod save;
mod schedule;
mod source;
mod sweep;

pub use self::error::{Error, Result};
pub use self::figures::film::{Film, FilmFormat};
pub use self::figures::options::{ColourRange, PictureOptions};
pub use self::figures::painter::Image;
pub use self::files::modes::modes_table;
pub use self::files::phylogeny::{clades_table, newick, phylogeny_table, species_table};
pub use self::files::table::{Column, Table};
pub use self::render::PictureFile;
pub use self::report::chart::Chart;
pub use self::run::folder::{Checkpoints, OutputOptions, RunFolder};
pub use self::run::rescue::save_under_free_name;
pub use self::run::rows::{KeptRows, RowOptions};
pub use self::run::summary::RunSummary;
pub use self::run::timelapse::FilmOptions;
pub use self::run::{Run, RunProgress};
pub use self::save::save;
pub use self::schedule::Schedule;
pub use self::source::{Overrides, WorldSource, read_recording};
pub use self::sweep::options::{Shard, SweepEvent, SweepOptions};
pub use self::sweep::plan::SweepPlan;
pub use self::sweep::settings::SweepSettings;
pub use self::sweep::source::SweepSource;
pub use self::sweep::{SweepSummary, run_sweep, sweep_table};
