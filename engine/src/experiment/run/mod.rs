//! The run loop: stepping a world to an end, with rows of statistics, frames and checkpoints.

mod file_names;
pub mod folder;
mod phylogeny;
mod previous_files;
pub mod rescue;
pub mod summary;
mod timelapse;
mod writer;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::folder::RunFolder;
use self::summary::RunSummary;
use self::writer::RunWriter;
use crate::experiment::error::Result;
use crate::experiment::pace::{Pace, per_second};
use crate::simulation::Simulation;
use crate::statistics::Statistics;

/// A world that is being run, and the folder that takes its results, if it has one.
///
/// Call [`run_to`](Self::run_to), and then [`finish`](Self::finish). A run that is dropped
/// unfinished leaves its latest checkpoint, as a crash would.
pub struct Run {
    world: Simulation,
    writer: Option<RunWriter>,
    first_tick: u64,
    time_running: Duration,
    /// The row of the current tick, between calls of `run_to`.
    last_row: Option<Statistics>,
    last_snapshot: Option<(u64, PathBuf)>,
}

/// How far a [`Run`] has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RunProgress<'a> {
    /// The world's tick.
    pub tick: u64,
    /// The latest row of statistics, which may be of an earlier tick.
    pub statistics: &'a Statistics,
    /// The mean speed so far.
    pub ticks_per_second: f64,
}

impl Run {
    /// Starts a run at the world's current tick, and opens the folder's table of statistics.
    pub fn new(world: Simulation, folder: Option<RunFolder>) -> Result<Self> {
        Ok(Self {
            writer: folder.map(RunWriter::open).transpose()?,
            first_tick: world.tick(),
            world,
            time_running: Duration::ZERO,
            last_row: None,
            last_snapshot: None,
        })
    }

    /// The world as it stands.
    pub fn world(&self) -> &Simulation {
        &self.world
    }

    /// Ends the run, and gives its world back.
    pub fn into_world(self) -> Simulation {
        self.world
    }

    /// The tick and path of the latest whole snapshot in the folder. After a failure, the run can be
    /// resumed from there.
    pub fn last_snapshot(&self) -> Option<(u64, &Path)> {
        self.last_snapshot.as_ref().map(|(tick, path)| (*tick, path.as_path()))
    }

    /// Steps until tick `end`, until the world [stops](Simulation::stopped), or until `on_progress`
    /// breaks. That is called before the first tick, and then a few times a second.
    pub async fn run_to(
        &mut self,
        end: u64,
        mut on_progress: impl FnMut(RunProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut row = self.take_last_row().await?;
        let pace = Pace::start(self.world.tick());
        loop {
            let tick = self.world.tick();
            let ticks_per_second = pace.ticks_per_second(tick);
            let flow = on_progress(RunProgress { tick, statistics: &row, ticks_per_second });
            if flow.is_break() || tick >= end || self.world.stopped().is_some() {
                break;
            }
            let to_census = self.world.ticks_to_census();
            let to_output = self.writer.as_ref().and_then(|writer| writer.ticks_to_output(tick));
            let ticks = (end - tick)
                .min(to_census)
                .min(to_output.unwrap_or(u64::MAX))
                .min(pace.ticks_per_interval(tick));
            self.world.step(ticks).await?;
            if ticks == to_census {
                row = self.add_row().await?;
            }
            self.add_frame_if_due().await?;
            self.checkpoint_if_due().await?;
        }
        if row.tick != self.world.tick() {
            row = self.add_row().await?;
        }
        self.last_row = Some(row);
        self.time_running += pace.elapsed();
        Ok(())
    }

    /// Writes the final snapshot and all other results into the folder, if there is one, and
    /// releases it. `command` is a command line that repeats the run, for the report and `run.json`.
    pub async fn finish(&mut self, command: Option<&str>) -> Result<RunSummary> {
        let row = self.take_last_row().await?;
        self.last_row = Some(row.clone());
        let speed = per_second(self.world.tick() - self.first_tick, self.time_running);
        let mut summary = RunSummary::new(&mut self.world, row, speed).await?;
        if let Some(mut writer) = self.writer.take() {
            // The snapshot comes first, since all the other files can be made again from it.
            let path = writer.save_snapshot(file_names::SNAPSHOT, &mut self.world).await?;
            self.last_snapshot = Some((self.world.tick(), path));
            summary.report = Some(writer.finish(&mut self.world, &summary, command).await?);
        }
        Ok(summary)
    }

    /// The row of the current tick. At the start of a run, this writes it and any frame.
    async fn take_last_row(&mut self) -> Result<Statistics> {
        if let Some(row) = self.last_row.take() {
            return Ok(row);
        }
        let row = self.add_row().await?;
        self.add_frame_if_due().await?;
        Ok(row)
    }

    async fn add_row(&mut self) -> Result<Statistics> {
        let row = self.world.next_row().await?;
        if let Some(writer) = &mut self.writer {
            writer.add_row(&row)?;
        }
        Ok(row)
    }

    async fn add_frame_if_due(&mut self) -> Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        writer.add_frame_if_due(&mut self.world).await
    }

    async fn checkpoint_if_due(&mut self) -> Result<()> {
        let tick = self.world.tick();
        if let Some(writer) = self.writer.as_mut().filter(|writer| writer.is_checkpoint_due(tick)) {
            let path = writer.save_snapshot(file_names::CHECKPOINT, &mut self.world).await?;
            self.last_snapshot = Some((tick, path));
        }
        Ok(())
    }
}
