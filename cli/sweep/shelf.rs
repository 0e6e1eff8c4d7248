//! A sweep's folder: a file for each finished run, and the table that joins them.
//!
//! Files appear whole or not at all, so processes need nothing else to share the work.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use gigaplate_engine::{Export, Plan, RULES_VERSION};

use crate::failure::BadInput;
use crate::output::Folder;
use crate::table::write_rows;

pub const RESULTS: &str = "sweep.csv";
/// Holds the fingerprint of the plan that the runs beside it belong to, and then their rules.
pub const CLAIM: &str = "runs/plan.txt";

/// Runs are numbered from 1 in the table and in the names of files.
pub fn rows_file(run: u64) -> String {
    format!("runs/{}.csv", run + 1)
}

pub fn picture_file(run: u64) -> String {
    format!("run-{}.png", run + 1)
}

pub fn plane_file(run: u64, export: &Export) -> String {
    format!("run-{}.{}.npy", run + 1, export.name())
}

/// A run's planes and picture.
pub fn attachments(plan: &Plan, run: u64) -> impl Iterator<Item = String> {
    let planes = plan.exports().iter().map(move |export| plane_file(run, export));
    planes.chain(plan.pictures().then(|| picture_file(run)))
}

fn files(plan: &Plan) -> impl Iterator<Item = String> {
    let of_run = |run| attachments(plan, run).chain([rows_file(run)]);
    [RESULTS.to_owned()].into_iter().chain((0..plan.trials()).flat_map(of_run))
}

/// Takes a folder for this plan, or joins the same plan there.
pub async fn claim(
    path: &Path,
    plan: &Plan,
    shard: u64,
    overwrite: bool,
) -> anyhow::Result<Folder> {
    let fingerprint = format!("{:016x}\nrules {RULES_VERSION}\n", plan.fingerprint());
    let claimed = || fs::read_to_string(path.join(CLAIM)).ok();
    let fresh = Folder::prepare(path, files(plan), overwrite);
    // Looked at second, since another shard may have claimed it and finished a run meanwhile.
    let folder = match claimed() {
        Some(found) if !overwrite && found != fingerprint => {
            return Err(BadInput(format!(
                "{} holds runs of another plan; choose another folder, or add --overwrite",
                path.display()
            ))
            .into());
        }
        Some(_) if !overwrite => return Ok(Folder::prepare(path, [], false)?.shared_as(shard)),
        _ => fresh?.shared_as(shard),
    };
    if overwrite {
        let stale = (0..plan.trials()).map(rows_file).chain([RESULTS.to_owned()]);
        for name in stale.filter(|name| folder.path(name).exists()) {
            fs::remove_file(folder.path(&name)).with_context(|| folder.cannot_write(&name))?;
        }
    }
    folder.write(CLAIM, async |sink| Ok(sink.write_all(fingerprint.as_bytes())?)).await?;
    Ok(folder)
}

pub fn unfinished(folder: &Folder, plan: &Plan) -> Vec<u64> {
    (0..plan.trials()).filter(|&run| !folder.path(&rows_file(run)).exists()).collect()
}

/// Writes the runs in the plan's order, whatever order they finished in.
pub async fn join(folder: &Folder, plan: &Plan) -> anyhow::Result<()> {
    let settings = ["run"].into_iter().chain(plan.varied_keys()).chain(["seed", "stopped", "hash"]);
    let header = settings.map(str::to_owned).chain(plan.statistics().iter().cloned());
    folder
        .write(RESULTS, async |sink| {
            write_rows(&mut *sink, [header])?;
            for run in 0..plan.trials() {
                io::copy(&mut File::open(folder.path(&rows_file(run)))?, sink)?;
            }
            Ok(())
        })
        .await
}
