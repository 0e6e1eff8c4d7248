//! A sweep's folder: a file for each finished run, and the table that joins them.
//!
//! Files appear whole or not at all, and each says which plan it is of, so processes can share it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::Context;
use gigaplate_engine::{Export, Plan, RULES_VERSION};

use super::earlier;
use crate::failure::BadInput;
use crate::lock::Lock;
use crate::notebook::ownership::is_plane;
use crate::output::{Folder, Sink};
use crate::table::write_rows;

pub const RESULTS: &str = "sweep.csv";
/// Holds the fingerprint of the plan that the runs beside it belong to, and then their rules.
pub const CLAIM: &str = "runs/plan.txt";

/// Starts the name of each shard's lock.
const LOCKS: &str = "sweep-shard-";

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

/// The first line of the claim, and of each run's rows.
fn stamp(plan: &Plan) -> String {
    format!("{:016x}\n", plan.fingerprint())
}

fn claim_text(plan: &Plan) -> String {
    format!("{}rules {RULES_VERSION}\n", stamp(plan))
}

fn another_plan(path: &Path) -> BadInput {
    BadInput(format!(
        "{} holds runs of another plan; choose another folder, or add --overwrite",
        path.display()
    ))
}

/// Takes a folder for this plan, or joins the same plan there. The lock is that of this shard.
pub async fn claim(
    path: &Path,
    plan: &Plan,
    shard: u64,
    overwrite: bool,
) -> anyhow::Result<(Folder, Lock)> {
    let folder = Folder::prepare(path)?.shared_as(shard);
    if !overwrite {
        earlier::set_aside(path, plan)?;
    }
    let own_lock = format!("{LOCKS}{shard}.lock");
    let lock = folder.lock(&own_lock)?;
    if overwrite {
        let is_other =
            |name: &String| name.starts_with(LOCKS) && name.ends_with(".lock") && *name != own_lock;
        let others = folder.names_in("").into_iter().filter(is_other);
        let _idle = others.map(|name| folder.lock(&name)).collect::<anyhow::Result<Vec<_>>>()?;
        folder.check_free(files(plan), true)?;
        clear(&folder, plan)?;
    }
    if !folder.path(CLAIM).exists() {
        // Another shard may have claimed it and finished a run since.
        folder
            .check_free(files(plan), overwrite)
            .or_else(|taken| if folder.path(CLAIM).exists() { Ok(()) } else { Err(taken) })?;
        stake(&folder, plan).with_context(|| folder.cannot_write(CLAIM))?;
    }
    check_claim(&folder, plan)?;
    Ok((folder, lock))
}

/// Writes the claim unless there is one, in a single step that holds on NFS too.
fn stake(folder: &Folder, plan: &Plan) -> anyhow::Result<()> {
    let runs = folder.path(CLAIM).with_file_name("");
    fs::create_dir_all(&runs)?;
    let mut file = tempfile::Builder::new().make_in(runs, |path| File::create_new(path))?;
    file.write_all(claim_text(plan).as_bytes())?;
    match file.persist_noclobber(folder.path(CLAIM)) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => {
            Err(failure.error.into())
        }
        _ => Ok(()),
    }
}

pub fn check_claim(folder: &Folder, plan: &Plan) -> Result<(), BadInput> {
    let is_ours =
        fs::read_to_string(folder.path(CLAIM)).is_ok_and(|found| found == claim_text(plan));
    if is_ours { Ok(()) } else { Err(another_plan(folder.path("").components().as_path())) }
}

/// Removes all that any sweep has written there, and nothing else.
fn clear(folder: &Folder, plan: &Plan) -> anyhow::Result<()> {
    let scenario = plan.trial(0)?.scenario;
    let is_ours = |name: &String| {
        let numbered =
            ["run-", "runs/"].iter().find_map(|start| name.strip_prefix(start)?.split_once('.'));
        numbered.is_some_and(|(run, rest)| {
            let is_result =
                ["png", "csv"].contains(&rest) && (rest == "csv") == name.starts_with("runs/");
            run.parse::<u64>().is_ok()
                && (is_result
                    || rest.strip_suffix(".npy").is_some_and(|name| is_plane(&scenario, name)))
        })
    };
    let results =
        [folder.names_in(""), folder.names_in("runs/")].concat().into_iter().filter(is_ours);
    // The claim goes last, so that what a failure leaves is still known as another plan's.
    [RESULTS.to_owned()]
        .into_iter()
        .chain(results)
        .chain([CLAIM.to_owned()])
        .try_for_each(|name| folder.remove(&name))
}

pub async fn write_run(
    folder: &Folder,
    plan: &Plan,
    run: u64,
    rows: Vec<Vec<String>>,
) -> anyhow::Result<()> {
    let fill = async |sink: &mut Sink| {
        sink.write_all(stamp(plan).as_bytes())?;
        write_rows(sink, rows)
    };
    folder.write(&rows_file(run), fill).await
}

/// A finished run's rows, if they are of this plan. Folders get copied together by hand.
fn open_run(folder: &Folder, plan: &Plan, run: u64) -> anyhow::Result<impl Read> {
    let (path, mut first) = (folder.path(&rows_file(run)), String::new());
    let mut rows = BufReader::new(File::open(&path)?);
    rows.read_line(&mut first)?;
    let foreign = || {
        BadInput(format!(
            "{} is a run of another plan; remove it, and this run is done again",
            path.display()
        ))
    };
    Ok((first == stamp(plan)).then_some(rows).ok_or_else(foreign)?)
}

pub fn unfinished(folder: &Folder, plan: &Plan) -> anyhow::Result<Vec<u64>> {
    let (finished, unfinished): (Vec<_>, _) =
        (0..plan.trials()).partition(|&run| folder.path(&rows_file(run)).exists());
    finished.into_iter().try_for_each(|run| open_run(folder, plan, run).map(drop))?;
    Ok(unfinished)
}

/// Writes the runs in the plan's order, whatever order they finished in.
pub async fn join(folder: &Folder, plan: &Plan) -> anyhow::Result<()> {
    let settings = ["run"].into_iter().chain(plan.varied_keys()).chain(["seed", "stopped", "hash"]);
    let header = settings.map(str::to_owned).chain(plan.statistics().iter().cloned());
    folder
        .write(RESULTS, async |sink| {
            write_rows(&mut *sink, [header])?;
            for run in 0..plan.trials() {
                io::copy(&mut open_run(folder, plan, run)?, sink)?;
            }
            Ok(())
        })
        .await
}
