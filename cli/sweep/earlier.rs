//! A sweep that an earlier release left half done.
//!
//! One table never holds two sets of rules. So the finished runs move into a folder that is named
//! after their rules, and all are done again.

use std::fs;
use std::path::Path;

use anyhow::Context;
use gigaplate_engine::{Plan, RULES_VERSION};

use super::shelf::{CLAIM, RESULTS, attachments, rows_file};
use crate::failure::BadInput;
use crate::progress::note;
use crate::table::inert;

/// The version that a folder's runs are under, if it is an earlier one. Rules 1 did not say.
fn earlier_rules(folder: &Path) -> Option<u32> {
    let claim = fs::read_to_string(folder.join(CLAIM)).ok()?;
    let stated =
        claim.split_once("rules ").map_or(Some(1), |(_, version)| version.trim().parse().ok());
    stated.filter(|&version| version < RULES_VERSION)
}

/// A fingerprint changes with the rules, so it is a run's last row that shows whose it is.
fn is_of_plan(rows: &[u8], plan: &Plan, run: u64) -> anyhow::Result<bool> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(rows);
    let (Some(Ok(row)), trial) = (reader.records().last(), plan.trial(run)?) else {
        return Ok(false);
    };
    let settings: Vec<_> =
        trial.values.into_iter().chain([trial.scenario.seed().to_string()]).map(inert).collect();
    let row: Vec<_> = row.iter().skip(1).collect();
    Ok(match row.split_at_checked(settings.len()) {
        Some((own, [stopped, _, tick, ..])) => {
            own == settings && (!stopped.is_empty() || tick.parse() == Ok(plan.ticks()))
        }
        _ => false,
    })
}

/// Does nothing unless the folder holds runs of this plan under earlier rules.
pub fn set_aside(folder: &Path, plan: &Plan) -> anyhow::Result<()> {
    let Some(rules) = earlier_rules(folder) else { return Ok(()) };
    if folder.join(RESULTS).exists() {
        return Err(BadInput(format!(
            "{} holds a finished sweep of rules {rules}; to repeat it under rules {RULES_VERSION}, choose another folder, or add --overwrite",
            folder.display()
        )).into());
    }
    let mut finished = Vec::new();
    for run in 0..plan.trials() {
        match fs::read(folder.join(rows_file(run))) {
            Ok(rows) if !is_of_plan(&rows, plan, run)? => return Ok(()),
            Ok(_) => finished.push(run),
            Err(_) => {}
        }
    }
    let (kept, runs) = (folder.join(format!("rules-{rules}")), Path::new(CLAIM).with_file_name(""));
    let names = finished.iter().flat_map(|&run| attachments(plan, run));
    let moved = fs::create_dir_all(&kept).and_then(|()| {
        // Shards may all be doing this. None replaces what another has moved.
        for name in names.filter(|name| !kept.join(name).exists()) {
            match fs::rename(folder.join(&name), kept.join(&name)) {
                Err(error) if folder.join(&name).exists() => return Err(error),
                _ => {}
            }
        }
        fs::rename(folder.join(&runs), kept.join(&runs))
    });
    if earlier_rules(folder).is_some() {
        moved.with_context(|| {
            format!("cannot move the runs of rules {rules} to {}", kept.display())
        })?;
    }
    note(&format!(
        "The {} finished runs are of rules {rules}. They are kept in {}, and done again under rules {RULES_VERSION}.",
        finished.len(),
        kept.display()
    ));
    Ok(())
}
