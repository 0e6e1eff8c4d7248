//! Sweeps: doing the runs of a plan on worker threads, and joining their rows into one table.

mod claim;
mod file_names;
mod folder;
mod old_rules;
pub mod options;
pub mod plan;
mod rows;
pub mod settings;
pub mod source;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};

use self::folder::SweepFolder;
use self::options::{Shard, SweepEvent, SweepOptions};
use self::plan::SweepPlan;
use crate::backend::Backend;
use crate::experiment::error::{Error, Result};
use crate::experiment::files::table::Table;
use crate::experiment::pace::PROGRESS_INTERVAL;

/// Up to this many positions, CPU threads do better with a world each than with a share of one.
const SMALL_WORLD: u64 = 1 << 19;

/// Where a sweep stands when [`run_sweep`] returns.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SweepSummary {
    /// The path of `sweep.csv`, which is written once every run has finished.
    pub table: Option<PathBuf>,
    /// How many runs are left: those of other shards, and those that were cancelled.
    pub unfinished: u64,
}

/// Does the runs of `plan` that `folder` lacks, and writes `sweep.csv` there once it has them all.
///
/// The runs are done on other threads. This one blocks until they end, and calls `on_event`. If that
/// breaks, the runs in progress are dropped and the finished ones stay, so a later call resumes.
/// A later call may also have more seeds.
pub fn run_sweep(
    plan: &SweepPlan,
    folder: impl AsRef<Path>,
    backend: &Backend,
    options: &SweepOptions,
    on_event: impl FnMut(SweepEvent) -> ControlFlow<()>,
) -> Result<SweepSummary> {
    Ok(sweep(plan, folder.as_ref(), backend, options, on_event)?.1)
}

/// As [`run_sweep`], but it gives the rows of every finished run, and needs no folder unless the plan
/// asks for other files.
pub fn sweep_table(
    plan: &SweepPlan,
    folder: Option<&Path>,
    backend: &Backend,
    options: &SweepOptions,
    on_event: impl FnMut(SweepEvent) -> ControlFlow<()>,
) -> Result<Table> {
    let temporary;
    let folder = match folder {
        Some(folder) => folder,
        None if plan.attachments.is_empty() => {
            temporary = tempfile::tempdir()?;
            temporary.path()
        }
        None => return Err(Error::input("pictures, planes, snapshots and trees need a folder")),
    };
    let (folder, _) = sweep(plan, folder, backend, options, on_event)?;
    folder.read_table()
}

fn sweep(
    plan: &SweepPlan,
    folder: &Path,
    backend: &Backend,
    options: &SweepOptions,
    mut on_event: impl FnMut(SweepEvent) -> ControlFlow<()>,
) -> Result<(SweepFolder, SweepSummary)> {
    if options.overwrite && options.shard != Shard::default() {
        return Err(Error::input(
            "a shard cannot overwrite, since that would clear the others' runs",
        ));
    }
    backend.check_room(plan.largest_size)?;
    let cancelled = &AtomicBool::new(false);
    let mut report = |event: SweepEvent| {
        cancelled.fetch_or(on_event(event).is_break(), Relaxed);
    };
    let folder = SweepFolder::claim(folder, plan, options, &mut report)?;
    let mut runs = folder.unfinished_runs()?;
    runs.retain(|&run| options.shard.contains(run));
    report(SweepEvent::Started { runs: runs.len() as u64 });
    RunQueue { folder: &folder, backend, runs, next: AtomicUsize::new(0), cancelled }
        .run_all(report)?;

    let unfinished = folder.unfinished_runs()?.len() as u64;
    let table = (unfinished == 0).then(|| folder.write_table()).transpose()?;
    Ok((folder, SweepSummary { table, unfinished }))
}

/// The runs that the worker threads share.
struct RunQueue<'a> {
    folder: &'a SweepFolder,
    backend: &'a Backend,
    runs: Vec<u64>,
    /// The index in `runs` of the first that no worker has taken.
    next: AtomicUsize,
    cancelled: &'a AtomicBool,
}

impl RunQueue<'_> {
    fn run_all(&self, mut report: impl FnMut(SweepEvent)) -> Result<()> {
        let threads = rayon::current_num_threads();
        let side_by_side = matches!(self.backend, Backend::Cpu)
            && self.folder.plan.largest_size.area() <= SMALL_WORLD;
        let workers = self.runs.len().min(if side_by_side { threads } else { 1 });
        std::thread::scope(|scope| {
            // An error drops the receiver, so each worker ends once it has saved its current run.
            let (sender, outcomes) = mpsc::channel();
            for sender in vec![sender; workers] {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build();
                let pool = pool.map_err(io::Error::other)?;
                scope.spawn(move || pool.install(move || self.work(&sender)));
            }
            let mut done = 0;
            loop {
                match outcomes.recv_timeout(PROGRESS_INTERVAL) {
                    Ok(outcome) => {
                        outcome?;
                        done += 1;
                        report(SweepEvent::RunFinished { done });
                    }
                    Err(RecvTimeoutError::Timeout) => report(SweepEvent::Running),
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
        })
    }

    /// Takes runs until none is left, the sweep is cancelled, or the receiver is gone.
    fn work(&self, outcomes: &mpsc::Sender<Result<()>>) {
        while !self.cancelled.load(Relaxed)
            && let Some(&run) = self.runs.get(self.next.fetch_add(1, Relaxed))
        {
            let running = rows::do_run(self.folder, run, self.backend, self.cancelled);
            let outcome = match pollster::block_on(Box::pin(running)) {
                Ok(ControlFlow::Break(())) => return,
                Ok(ControlFlow::Continue(())) => Ok(()),
                Err(error) => Err(Error::SweepRun { number: run + 1, source: Box::new(error) }),
            };
            if outcomes.send(outcome).is_err() {
                return;
            }
        }
    }
}
