//! The names of the files in a run's folder. `phylogeny.rs` has those of the tree of life.

use crate::experiment::figures::film::FilmFormat;
use crate::experiment::files::scheduled::{Content, tick_in_name};

pub const STATISTICS: &str = "stats.csv";
pub const PICTURE: &str = "final.png";
pub const SNAPSHOT: &str = "final.gplate";
pub const CHECKPOINT: &str = "checkpoint.gplate";
pub const RECORDING: &str = "run.gprec";
pub const GENOMES: &str = "genomes.toml";
pub const MODES: &str = "modes.csv";
pub const REPORT: &str = "report.html";
/// The run's result, settings and list of files.
pub const MANIFEST: &str = "run.json";
pub const LOCK: &str = "run.lock";
pub const FRAMES_FOLDER: &str = "frames/";
const PLANES_FOLDER: &str = "planes/";
const SNAPSHOTS_FOLDER: &str = "snapshots/";
pub const SUBFOLDERS: [&str; 3] = [FRAMES_FOLDER, PLANES_FOLDER, SNAPSHOTS_FOLDER];

pub fn scheduled_file(tick: u64, content: Content<'_>) -> String {
    let folder = match content {
        Content::Plane(_) => PLANES_FOLDER,
        Content::Snapshot => SNAPSHOTS_FOLDER,
    };
    format!("{folder}{}", content.name_at(tick))
}

pub fn film_file(format: FilmFormat) -> String {
    format!("timelapse.{format}")
}

pub fn frame_file(tick: u64) -> String {
    format!("{FRAMES_FOLDER}{}.png", tick_in_name(tick))
}

pub fn is_frame_file(name: &str) -> bool {
    let tick =
        name.strip_prefix(FRAMES_FOLDER).and_then(|name| name.strip_suffix(".png")?.parse().ok());
    tick.is_some_and(|tick| frame_file(tick) == name)
}
