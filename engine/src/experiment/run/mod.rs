//! The run loop: stepping a world to an end, with rows of statistics and files along the way.

mod file_names;
pub mod folder;
mod previous_files;
pub mod rescue;
pub mod rows;
mod statistics_file;
pub mod summary;
pub mod timelapse;
mod writer;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::folder::{OutputOptions, RunFolder};
use self::rows::{BEFORE_COLUMN, KeptRows, RowOptions, Rows};
use self::summary::RunSummary;
use self::writer::RunWriter;
use crate::experiment::error::{Error, Result};
use crate::experiment::files::table::Table;
use crate::experiment::pace::{Pace, per_second};
use crate::simulation::Simulation;
use crate::statistics::Statistics;

/// A world that is being run, with its rows of statistics, and the folder that takes its results if
/// it has one.
///
/// Call [`run_to`](Self::run_to), and then [`finish`](Self::finish). A run that is dropped
/// unfinished leaves its latest checkpoint, as a crash would.
///
/// A run can also be steered, and live in memory:
///
/// ```
/// # use std::ops::ControlFlow;
/// # use gigaplate_engine::experiment::{Column, KeptRows, Run};
/// # use gigaplate_engine::{Backend, Scenario, Simulation};
/// # pollster::block_on(async {
/// # let scenario = Scenario::built_in("crowded")?.size("16x16".parse()?).build()?;
/// let mut run = Run::new(Simulation::new(&scenario, &Backend::Cpu).await?, None)?;
/// run.keep_rows(KeptRows::default())?;
/// for end in [20, 40] {
///     run.run_to(end, |_| ControlFlow::Continue(())).await?;
///     run.world_mut().command("{ do = 'kill', share = 0.9 }").await?;
/// }
/// assert_eq!(run.table().await?.column("tick"), Some(Column::Whole(vec![0, 20, 40])));
/// # Ok::<(), gigaplate_engine::experiment::Error>(()) }).unwrap();
/// ```
pub struct Run {
    world: Simulation,
    writer: Option<RunWriter>,
    rows: Box<Rows>,
    /// Whether the current tick is to have a row.
    is_row_due: bool,
    /// The statistics of the current tick, until the world changes or is lent.
    counted_now: Option<Box<Statistics>>,
    ticks_run: u64,
    time_running: Duration,
    last_snapshot: Option<(u64, PathBuf)>,
}

/// How far a [`Run`] has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RunProgress<'a> {
    /// The world's tick.
    pub tick: u64,
    /// The latest row or census, which may be of an earlier tick.
    pub statistics: &'a Statistics,
    /// The mean speed so far.
    pub ticks_per_second: f64,
}

impl Run {
    /// Starts a run at the world's current tick, and opens the folder's table of statistics.
    pub fn new(world: Simulation, folder: Option<RunFolder>) -> Result<Self> {
        let mut run = Self {
            writer: None,
            rows: Box::new(Rows { counted: *world.row_totals, ..Rows::default() }),
            world,
            is_row_due: true,
            counted_now: None,
            ticks_run: 0,
            time_running: Duration::ZERO,
            last_snapshot: None,
        };
        folder.map(|folder| run.write_into(folder)).transpose()?;
        Ok(run)
    }

    /// Gives a folder to a run that has none. Its table starts with any rows that were kept.
    pub fn write_into(&mut self, folder: RunFolder) -> Result<()> {
        if self.writer.is_some() {
            return Err(Error::input("the run has a folder already"));
        }
        folder.options.modes.map(|interval| self.world.track_modes(interval)).transpose()?;
        let rows = self.rows.kept.clone().unwrap_or_default();
        self.writer = Some(RunWriter::open(folder, &rows)?);
        Ok(())
    }

    /// Chooses which rows it takes from here on.
    pub fn set_row_options(&mut self, options: RowOptions) -> Result<()> {
        if options.before_events || options.before_commands {
            if self.world.scenario().figure_names().any(|name| name == BEFORE_COLUMN) {
                return Err(Error::input(format!(
                    "rows before events need the column \"{BEFORE_COLUMN}\"; rename the scenario's own"
                )));
            }
            self.rows.has_before_column = true;
        }
        let wanted = &mut self.world.counts_before_edits;
        wanted.before_events = options.before_events;
        wanted.before_commands = options.before_commands;
        self.rows.options = options;
        Ok(())
    }

    /// Keeps its rows in memory from here on, for [`table`](Self::table). They follow `earlier`, which
    /// is the default, or the [`kept_rows`](Self::kept_rows) of the run whose world this one's copies.
    pub fn keep_rows(&mut self, earlier: KeptRows) -> Result<()> {
        if let Some((tick, rows)) = earlier.0 {
            if tick != self.world.tick() {
                return Err(Error::input(format!(
                    "the rows end at tick {tick}, and the world is at tick {}",
                    self.world.tick()
                )));
            }
            self.set_row_options(rows.options.clone())?;
            self.world.counts_before_edits.last_tick = rows.last_before;
            self.rows = rows;
        }
        self.rows.kept.get_or_insert_default();
        Ok(())
    }

    /// What a run of a copy of the world, as it stands, needs to go on with the same table.
    pub fn kept_rows(&self) -> KeptRows {
        let mut rows = self.rows.clone();
        self.world.counts_before_edits.counts.iter().for_each(|before| rows.close(before, true));
        KeptRows(Some((self.world.tick(), rows)))
    }

    /// The rows that it has [kept](Self::keep_rows), and then that of the current tick, with the
    /// columns of `stats.csv`. Each event is counted in exactly one row.
    pub async fn table(&mut self) -> Result<Table> {
        let now = self.count().await?;
        let mut table = self.rows.kept.clone().unwrap_or_default();
        table.push(self.rows.row(&now, false));
        Ok(table)
    }

    /// The world as it stands.
    pub fn world(&self) -> &Simulation {
        &self.world
    }

    /// Lends the world, for commands and for questions. Ticks that it is stepped by get no rows, and
    /// their events count toward the next.
    pub fn world_mut(&mut self) -> &mut Simulation {
        self.counted_now = None;
        &mut self.world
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
    ///
    /// On a GPU a checkpoint is written while the world runs on. This returns once it is whole.
    pub async fn run_to(
        &mut self,
        end: u64,
        on_progress: impl FnMut(RunProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        let pace = Pace::start(self.world.tick());
        let advanced = self.advance(end, on_progress).await;
        // After a failure too, since the run may go on from that checkpoint.
        let saved = self.with_writer(async |writer, _| writer.finish_checkpoint().await).await;
        advanced.and(saved)?;
        self.is_row_due = true;
        self.count().await?;
        self.time_running += pace.elapsed();
        Ok(())
    }

    /// Leaves out the row of the current tick, so that its events count toward the next.
    pub(super) fn skip_row(&mut self) {
        self.is_row_due = false;
    }

    /// As [`run_to`](Self::run_to), but the last tick has a row only if it would have had one anyway.
    pub(super) async fn advance(
        &mut self,
        end: u64,
        mut on_progress: impl FnMut(RunProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut latest = self.count().await?;
        self.write_due_files().await?;
        let pace = Pace::start(self.world.tick());
        loop {
            let tick = self.world.tick();
            let ticks_per_second = pace.ticks_per_second(tick);
            let flow = on_progress(RunProgress { tick, statistics: &latest, ticks_per_second });
            if flow.is_break() || tick >= end || self.world.stopped().is_some() {
                return Ok(());
            }
            if std::mem::take(&mut self.is_row_due) {
                self.close_row(&latest, false)?;
            }
            let census = tick + self.world.ticks_to_census();
            let row =
                self.rows.options.ticks.as_ref().map_or(Some(census), |at| at.next_after(tick));
            let file = self.writer.as_ref().and_then(|writer| writer.next_file_after(tick));
            let edit = self.world.next_count_before_edit();
            let next = [row, file, edit].into_iter().flatten().fold(end.min(census), u64::min);
            let ticks =
                (next - tick).min(pace.ticks_per_interval(tick, self.world.scenario().size));
            self.world_mut().step(ticks).await?;
            self.ticks_run += self.world.tick() - tick;

            let now = Some(self.world.tick());
            self.is_row_due = now == row || now == edit;
            if self.is_row_due || now == Some(census) {
                latest = self.count().await?;
            }
            self.write_due_files().await?;
        }
    }

    /// The result so far.
    pub async fn summary(&mut self) -> Result<RunSummary> {
        let (now, speed) = (self.count().await?, per_second(self.ticks_run, self.time_running));
        RunSummary::new(&mut self.world, now, speed).await
    }

    /// Writes the final snapshot and all other results into the folder, if there is one, and
    /// releases it. `command` is a command line that repeats the run, for the report and `run.json`.
    pub async fn finish(&mut self, command: Option<&str>) -> Result<RunSummary> {
        let mut summary = self.summary().await?;
        self.write_due_files().await?;
        if let Some(mut writer) = self.writer.take() {
            writer.add_row(self.rows.row(&summary.statistics, false))?;
            self.write_all(writer, &mut summary, command).await?;
        }
        Ok(summary)
    }

    /// Writes a whole folder of results for the run so far, with the rows of its
    /// [`table`](Self::table). The run can go on, and do this again.
    pub async fn write_results(
        &mut self,
        path: impl AsRef<Path>,
        options: &OutputOptions,
        command: Option<&str>,
    ) -> Result<RunSummary> {
        let tick = self.world.tick();
        let options = &OutputOptions { modes: self.world.modes_interval(), ..options.clone() };
        let folder = RunFolder::claim(path, self.world.scenario(), tick..=tick, options)?;
        let (mut summary, table) = (self.summary().await?, self.table().await?);
        self.write_all(RunWriter::open(folder, &table)?, &mut summary, command).await?;
        Ok(summary)
    }

    async fn write_all(
        &mut self,
        mut writer: RunWriter,
        summary: &mut RunSummary,
        command: Option<&str>,
    ) -> Result<()> {
        // The snapshot comes first, since all the other files can be made again from it.
        let saved = writer.save_snapshot(file_names::SNAPSHOT, &mut self.world).await;
        self.last_snapshot = writer.new_snapshot.take().or(self.last_snapshot.take());
        saved?;
        summary.film_failure = writer.finish_film();
        summary.report = Some(writer.finish(&mut self.world, summary, command).await?);
        Ok(())
    }

    /// Closes the rows from before edits, and gives the statistics of the current tick.
    async fn count(&mut self) -> Result<Statistics> {
        for before in std::mem::take(&mut self.world.counts_before_edits.counts) {
            self.close_row(&before, true)?;
        }
        let now = match self.counted_now.take() {
            Some(now) => *now,
            None => self.rows.with_recent(self.world.statistics().await?),
        };
        // A run that resumes from a snapshot counts on from the row that this one has last.
        self.world.note_row(if self.is_row_due { now.totals } else { self.rows.counted });
        self.counted_now = Some(Box::new(now.clone()));
        Ok(now)
    }

    fn close_row(&mut self, statistics: &Statistics, is_before: bool) -> Result<()> {
        if let Some(writer) = &mut self.writer {
            writer.add_row(self.rows.row(statistics, is_before))?;
        }
        self.rows.close(statistics, is_before);
        Ok(())
    }

    async fn write_due_files(&mut self) -> Result<()> {
        self.with_writer(async |writer, world| writer.write_due_files(world).await).await
    }

    /// Lets any writer work, and notes a snapshot that it completes, even if it then fails.
    async fn with_writer(
        &mut self,
        work: impl AsyncFnOnce(&mut RunWriter, &mut Simulation) -> Result<()>,
    ) -> Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let outcome = work(writer, &mut self.world).await;
        self.last_snapshot = writer.new_snapshot.take().or(self.last_snapshot.take());
        outcome
    }
}
