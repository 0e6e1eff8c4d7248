//! Which files in a run's folder are an earlier run's, as against the user's own.
//!
//! A run lists its files in its lock while it lasts, and in `run.json` when it is done.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path};

use gigaplate_engine::{Export, Scenario};
use serde_json::Value;

use super::{RUN, timelapse};
use crate::lock::Lock;
use crate::output::Folder;

pub const LOCK: &str = "run.lock";

/// Those that are still there.
pub fn earlier_files(folder: &Folder, lock: &Lock, scenario: &Scenario) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = lock.notes.lines().map(str::to_owned).collect();
    let run = fs::read(folder.path(RUN))
        .ok()
        .and_then(|text| serde_json::from_slice::<Value>(&text).ok());
    match run.as_ref().map(|run| run["files"].as_array()) {
        Some(Some(listed)) => {
            names.extend(listed.iter().filter_map(Value::as_str).map(str::to_owned))
        }
        // The first release kept no list, so its files are known by their names.
        Some(None) => {
            let is_plane = |name: &String| {
                name.strip_suffix(".npy").is_some_and(|name| is_plane(scenario, name))
            };
            names.extend(folder.names_in("").into_iter().filter(is_plane));
            names.extend(
                folder.names_in("frames/").into_iter().filter(|name| timelapse::is_frame(name)),
            );
            names.extend([super::CHECKPOINT, timelapse::ANIMATION].map(str::to_owned));
        }
        None => {}
    }
    let is_within =
        |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    names.retain(|name| is_within(name) && folder.path(name).is_file());
    names
}

/// Whether it is the name of a plane, of the world or of any region.
pub fn is_plane(scenario: &Scenario, name: &str) -> bool {
    Export::new(scenario, name.rsplit('.').next().unwrap_or(name)).is_ok()
}
