//! Sweeps: doing the runs of a plan, and joining their rows into one table.

mod claim;
mod file_names;
mod finished;
mod folder;
mod old_rules;
pub mod options;
pub mod plan;
mod queue;
mod rows;
pub mod settings;
pub mod source;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::folder::SweepFolder;
use self::options::{Shard, SweepEvent, SweepOptions};
use self::plan::SweepPlan;
use self::queue::RunQueue;
use crate::backend::Backend;
use crate::experiment::error::{Error, Result};
use crate::experiment::files::table::Table;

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
    let mut finished = folder.finished_runs()?;
    let runs =
        (0..plan.run_count()).filter(|&run| options.shard.contains(run) && !finished.contains(run));
    let runs: Vec<_> = runs.collect();
    report(SweepEvent::Started { runs: runs.len() as u64 });
    RunQueue::new(&folder, backend, runs, cancelled).run_all(report)?;

    finished = folder.finished_runs()?;
    let unfinished = plan.run_count() - finished.len();
    let table = (unfinished == 0).then(|| folder.write_table(&finished)).transpose()?;
    Ok((folder, SweepSummary { table, unfinished }))
}
