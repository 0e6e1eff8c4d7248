//! The files that say which plan a sweep's folder belongs to, and which seeds it has taken.
//!
//! The first sweep writes one, and each that adds seeds writes another. None is ever changed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::file_names::{RUNS_FOLDER, claim_file};
use super::plan::SweepPlan;
use crate::model::rules::RULES_VERSION;

pub fn claim_text(plan: &SweepPlan, seeds: &[u64]) -> String {
    let seeds: String = seeds.iter().map(|seed| format!(" {seed}")).collect();
    format!("{:016x}\nseeds{seeds}\nrules {RULES_VERSION}\n", plan.fingerprint)
}

/// The text of each of a folder's claims, in order.
pub fn read_claims(folder: &Path) -> Vec<String> {
    (0..).map_while(|nth| fs::read_to_string(folder.join(claim_file(nth))).ok()).collect()
}

/// A claim of rules 1 lists none.
pub fn seeds_of(claim: &str) -> Vec<u64> {
    let listed = claim.lines().find_map(|line| line.strip_prefix("seeds")).unwrap_or_default();
    listed.split_whitespace().filter_map(|seed| seed.parse().ok()).collect()
}

/// A claim of rules 1 names no version.
pub fn rules_of(claim: &str) -> Option<u32> {
    claim.split_once("rules ").map_or(Some(1), |(_, version)| version.trim().parse().ok())
}

/// Writes the nth claim unless there is one. This is atomic, on NFS too.
pub fn write_claim(folder: &Path, nth: usize, text: &str) -> io::Result<()> {
    let runs = folder.join(RUNS_FOLDER);
    fs::create_dir_all(&runs)?;
    let mut file = tempfile::Builder::new().make_in(runs, |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    match file.persist_noclobber(folder.join(claim_file(nth))) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
