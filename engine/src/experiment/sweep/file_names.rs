//! The names of the files in a sweep's folder. Runs count from 0 here, and from 1 in the names.

use super::plan::SweepPlan;
use crate::experiment::error::Result;
use crate::experiment::files::phylogeny::tree_files;
use crate::experiment::files::planes::{is_plane_file, plane_file};
use crate::experiment::files::scheduled::SNAPSHOT_EXTENSION;
use crate::scenario::Scenario;

pub const TABLE: &str = "sweep.csv";
pub const RUNS_FOLDER: &str = "runs/";
pub const PICTURE_EXTENSION: &str = "png";
const ATTACHMENT_PREFIX: &str = "run-";
const LOCK_PREFIX: &str = "sweep-shard-";

/// The nth [claim](super::claim).
pub fn claim_file(nth: usize) -> String {
    match nth {
        0 => format!("{RUNS_FOLDER}plan.txt"),
        _ => format!("{RUNS_FOLDER}plan-{}.txt", nth + 1),
    }
}

pub fn lock_file(shard: u64) -> String {
    format!("{LOCK_PREFIX}{shard}.lock")
}

pub fn is_lock_file(name: &str) -> bool {
    name.starts_with(LOCK_PREFIX) && name.ends_with(".lock")
}

pub fn rows_file(run: u64) -> String {
    format!("{RUNS_FOLDER}{}.csv", run + 1)
}

/// The file of the rows of several runs, by the first of them and their number.
pub fn shared_rows_file(first: u64, runs: usize) -> String {
    match runs {
        1 => rows_file(first),
        _ => format!("{RUNS_FOLDER}{}+{}.csv", first + 1, runs - 1),
    }
}

/// The first run in a file of rows, if this is the name of one.
pub fn first_run_in(name: &str) -> Option<u64> {
    let stem = name.strip_prefix(RUNS_FOLDER)?.strip_suffix(".csv")?;
    let (first, more) = stem.split_once('+').unwrap_or((stem, "0"));
    let (first, more) = (first.parse::<u64>().ok()?.checked_sub(1)?, more.parse::<usize>().ok()?);
    (name == shared_rows_file(first, more.checked_add(1)?)).then_some(first)
}

/// A run's picture, plane, snapshot or tree.
pub fn attachment_file(run: u64, ending: &str) -> String {
    format!("{ATTACHMENT_PREFIX}{}.{ending}", run + 1)
}

/// The ending of every such file that a run may write.
pub fn attachment_endings(plan: &SweepPlan) -> Result<Vec<String>> {
    let SweepPlan { settings, scheduled, .. } = plan;
    let along_the_way = scheduled.within(plan.span())?.into_iter();
    let others = (settings.pictures.then_some(PICTURE_EXTENSION).into_iter())
        .chain(settings.final_snapshot.then_some(SNAPSHOT_EXTENSION))
        .chain(tree_files().filter(|_| settings.trees));
    Ok((along_the_way.map(|(tick, content)| content.name_at(tick)))
        .chain(scheduled.exports.iter().map(plane_file))
        .chain(others.map(str::to_owned))
        .collect())
}

pub fn attachments(plan: &SweepPlan, run: u64) -> impl Iterator<Item = String> {
    plan.attachments.iter().map(move |ending| attachment_file(run, ending))
}

/// Whether a run of any plan could have written a file of this name.
pub fn is_run_file(scenario: &Scenario, name: &str) -> bool {
    fn after_number(text: &str) -> Option<&str> {
        text.split_once('.')
            .filter(|(number, _)| number.parse::<u64>().is_ok())
            .map(|(_, rest)| rest)
    }
    let is_attachment = |ending: &str| {
        ending == PICTURE_EXTENSION
            || after_number(ending).unwrap_or(ending) == SNAPSHOT_EXTENSION
            || tree_files().any(|tree| tree == ending)
            || is_plane_file(scenario, ending)
    };
    first_run_in(name).is_some()
        || name.strip_prefix(ATTACHMENT_PREFIX).and_then(after_number).is_some_and(is_attachment)
}
