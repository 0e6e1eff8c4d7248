//! The names of the files in a sweep's folder. Runs count from 0 here, and from 1 in the names.

use super::plan::SweepPlan;
use crate::experiment::files::planes;
use crate::scenario::Scenario;
use crate::simulation::Export;

pub const TABLE: &str = "sweep.csv";
pub const RUNS_FOLDER: &str = "runs/";
/// Holds the fingerprint of the plan that the folder belongs to, and the version of the rules.
pub const CLAIM: &str = "runs/plan.txt";
const ATTACHMENT_PREFIX: &str = "run-";
const LOCK_PREFIX: &str = "sweep-shard-";

pub fn lock_file(shard: u64) -> String {
    format!("{LOCK_PREFIX}{shard}.lock")
}

pub fn is_lock_file(name: &str) -> bool {
    name.starts_with(LOCK_PREFIX) && name.ends_with(".lock")
}

pub fn rows_file(run: u64) -> String {
    format!("{RUNS_FOLDER}{}.csv", run + 1)
}

pub fn picture_file(run: u64) -> String {
    format!("{ATTACHMENT_PREFIX}{}.png", run + 1)
}

pub fn plane_file(run: u64, export: &Export) -> String {
    format!("{ATTACHMENT_PREFIX}{}.{}", run + 1, planes::plane_file(export))
}

/// A run's planes and picture.
pub fn attachments(plan: &SweepPlan, run: u64) -> impl Iterator<Item = String> {
    let planes = plan.exports().iter().map(move |export| plane_file(run, export));
    planes.chain(plan.pictures().then(|| picture_file(run)))
}

/// The table, and every file of every run.
pub fn result_files(plan: &SweepPlan) -> impl Iterator<Item = String> {
    let of_run = |run| attachments(plan, run).chain([rows_file(run)]);
    [TABLE.to_owned()].into_iter().chain((0..plan.run_count()).flat_map(of_run))
}

/// Whether a run of any plan could have written a file of this name.
pub fn is_run_file(scenario: &Scenario, name: &str) -> bool {
    let numbered =
        [ATTACHMENT_PREFIX, RUNS_FOLDER].iter().find_map(|prefix| name.strip_prefix(prefix));
    let Some((number, rest)) = numbered.and_then(|name| name.split_once('.')) else { return false };
    let extension = if name.starts_with(RUNS_FOLDER) { "csv" } else { "png" };
    number.parse::<u64>().is_ok() && (rest == extension || planes::is_plane_file(scenario, rest))
}
