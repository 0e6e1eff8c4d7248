//! Resuming a sweep that was started under an earlier version of the rules.
//!
//! A table never mixes two versions. So the finished runs move into a folder that is named after
//! their rules, and all runs are done again.

use std::fs;
use std::path::Path;

use super::claim::{read_claims, rules_of, seeds_of};
use super::file_names::{RUNS_FOLDER, TABLE, attachments, rows_file};
use super::options::SweepEvent;
use super::plan::SweepPlan;
use crate::experiment::error::{Error, Result};
use crate::experiment::files::table::escape_formula;
use crate::model::rules::RULES_VERSION;

/// The version of the rules in a folder's claim, if it is an earlier one.
fn old_rules(folder: &Path) -> Option<u32> {
    rules_of(read_claims(folder).first()?).filter(|&version| version < RULES_VERSION)
}

/// Whether the last of these rows has the values, seed and length of this run of the plan. The
/// fingerprint cannot tell, since it changes with the rules.
fn rows_match_plan(rows: &[u8], plan: &SweepPlan, run: u64) -> Result<bool> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(rows);
    let Some(Ok(row)) = reader.records().last() else { return Ok(false) };
    let expected: Vec<_> = plan.run(run)?.values.into_iter().map(escape_formula).collect();
    let row: Vec<_> = row.iter().skip(1).collect();
    Ok(match row.split_at_checked(expected.len()) {
        Some((settings, [stopped, _hash, tick, ..])) => {
            settings == expected && (!stopped.is_empty() || tick.parse() == Ok(*plan.span().end()))
        }
        _ => false,
    })
}

/// Does nothing unless the folder holds runs of this plan under earlier rules.
pub fn move_old_runs(
    folder: &Path,
    plan: &SweepPlan,
    on_event: impl FnOnce(SweepEvent),
) -> Result<()> {
    let Some(rules) = old_rules(folder) else { return Ok(()) };
    if folder.join(TABLE).exists() {
        return Err(Error::OldRules { folder: folder.to_owned(), rules });
    }
    let plan = &mut plan.clone();
    if plan.number_after(read_claims(folder).iter().map(|claim| seeds_of(claim)).collect()).is_err()
    {
        return Ok(());
    }
    let mut finished = Vec::new();
    for run in 0..plan.run_count() {
        match fs::read(folder.join(rows_file(run))) {
            Ok(rows) if !rows_match_plan(&rows, plan, run)? => return Ok(()),
            Ok(_) => finished.push(run),
            Err(_) => {}
        }
    }
    let archive = folder.join(format!("rules-{rules}"));
    let names = finished.iter().flat_map(|&run| attachments(plan, run));
    let moved = fs::create_dir_all(&archive).and_then(|()| {
        // Several shards may do this at once, so none replaces what another has moved.
        for name in names.filter(|name| !archive.join(name).exists()) {
            match fs::rename(folder.join(&name), archive.join(&name)) {
                Err(error) if folder.join(&name).exists() => return Err(error),
                _ => {}
            }
        }
        fs::rename(folder.join(RUNS_FOLDER), archive.join(RUNS_FOLDER))
    });
    // A failure does not matter if another shard has moved the runs.
    if let (Err(source), Some(_)) = (moved, old_rules(folder)) {
        return Err(Error::MoveOldRuns { rules, folder: archive, source });
    }
    on_event(SweepEvent::OldRunsMoved { runs: finished.len() as u64, rules, folder: &archive });
    Ok(())
}
