//! Telling the files of a previous run from the user's own, which are never removed.
//!
//! A run lists its files in its lock file while it lasts, and in `run.json` when it is done.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path};

use serde_json::Value;

use super::file_names::{CHECKPOINT, FRAMES_FOLDER, MANIFEST, film_file, is_frame_file};
use crate::experiment::figures::film::FilmFormat;
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::lock::LockFile;
use crate::experiment::files::planes::is_plane_file;
use crate::scenario::Scenario;

/// The files that a previous run wrote, and that are still in the folder.
pub fn previous_files(
    folder: &OutputFolder,
    lock: &LockFile,
    scenario: &Scenario,
) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = lock.text().lines().map(str::to_owned).collect();
    let manifest = fs::read(folder.path(MANIFEST))
        .ok()
        .and_then(|text| serde_json::from_slice::<Value>(&text).ok());
    match manifest.as_ref().map(|manifest| manifest["files"].as_array()) {
        Some(Some(listed)) => {
            names.extend(listed.iter().filter_map(Value::as_str).map(str::to_owned))
        }
        // The first release's `run.json` has no list, so its files are recognised by their names.
        Some(None) => {
            let (top, frames) = (folder.names_in(""), folder.names_in(FRAMES_FOLDER));
            names.extend(top.into_iter().filter(|name| is_plane_file(scenario, name)));
            names.extend(frames.into_iter().filter(|name| is_frame_file(name)));
            names.extend([CHECKPOINT.to_owned(), film_file(FilmFormat::Gif)]);
        }
        None => {}
    }
    // The lists come from files that anyone can edit, so a name must not lead out of the folder.
    let is_inside =
        |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    names.retain(|name| is_inside(name) && folder.path(name).is_file());
    names
}
