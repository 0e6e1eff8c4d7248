//! Claiming a folder for one run, and checking it before any tick is spent.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use super::file_names::{
    CHECKPOINT, GENOMES, LOCK, MANIFEST, MODES, PICTURE, RECORDING, REPORT, SNAPSHOT, STATISTICS,
    film_file, frame_file, scheduled_file,
};
use super::previous_files::previous_files;
use super::timelapse::{FilmOptions, Timelapse};
use crate::experiment::error::{Error, Result};
use crate::experiment::figures::options::PictureOptions;
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::lock::LockFile;
use crate::experiment::files::phylogeny::tree_files;
use crate::experiment::files::planes::plane_file;
use crate::experiment::files::scheduled::{MAX_TIMES, ScheduledFiles, limited};
use crate::experiment::schedule::Schedule;
use crate::scenario::Scenario;
use crate::simulation::Export;

/// What a run writes besides its report, statistics, picture, snapshot, recording and tree of life.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// Planes to write at the end as `.npy` files, such as `energy` or `REGION.marker`.
    pub export: Vec<String>,
    /// Writes those planes at these ticks too, into `planes/`.
    pub planes: Option<Schedule>,
    /// Keeps a snapshot of each of these ticks, in `snapshots/`.
    pub snapshots: Option<Schedule>,
    /// Writes a picture at each of these ticks, and all of them as a film.
    pub frames: Option<Schedule>,
    /// What `final.png`, the frames, the film and the report's picture show.
    pub picture: PictureOptions,
    /// The film's format, size and rate.
    pub film: FilmOptions,
    /// [Measures open-ended evolution](crate::Simulation::track_modes) at this interval, for
    /// `modes.csv` and the report.
    pub modes: Option<u64>,
    /// When to save `checkpoint.gplate`.
    pub checkpoints: Checkpoints,
    /// Whether to replace the results of a previous run. Other files in the folder stay.
    pub overwrite: bool,
}

/// When a run saves a snapshot to resume from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checkpoints {
    /// By the wall clock.
    #[default]
    EveryTenMinutes,
    /// At each of these ticks.
    At(Schedule),
    /// It saves only the final snapshot.
    Never,
}

/// A folder that is locked for one [`Run`](super::Run), and holds none of its results yet.
#[derive(Debug)]
pub struct RunFolder {
    pub(super) output: OutputFolder,
    pub(super) options: OutputOptions,
    pub(super) scheduled: ScheduledFiles,
    pub(super) timelapse: Option<Box<Timelapse>>,
    /// Every file that this run may write.
    pub(super) own_files: Vec<String>,
    /// The files of a previous run that have yet to be replaced or removed.
    pub(super) previous_files: BTreeSet<String>,
    pub(super) lock: LockFile,
}

impl RunFolder {
    /// Creates and locks the folder, for a run of `scenario` over `ticks`. It fails if the run would
    /// replace a file, unless `options` allow that.
    pub fn claim(
        path: impl AsRef<Path>,
        scenario: &Scenario,
        ticks: RangeInclusive<u64>,
        options: &OutputOptions,
    ) -> Result<Self> {
        let exports = options.export.iter().map(|name| Export::new(scenario, name));
        let exports = exports.collect::<Result<Vec<_>, _>>()?;
        let mut own_files: Vec<_> =
            [STATISTICS, PICTURE, SNAPSHOT, CHECKPOINT, RECORDING, GENOMES, REPORT, MANIFEST]
                .into_iter()
                .chain(tree_files())
                .map(str::to_owned)
                .collect();
        own_files.extend(exports.iter().map(plane_file));
        let (planes, snapshots) = (options.planes.clone(), options.snapshots.clone());
        let scheduled = ScheduledFiles { exports, planes, snapshots };
        let files = scheduled.within(ticks.clone())?.into_iter();
        own_files.extend(files.map(|(tick, content)| scheduled_file(tick, content)));
        if let Some(frames) = &options.frames {
            own_files.extend(frame_files(ticks, frames)?);
            own_files.push(film_file(options.film.format));
        }
        if let Some(interval) = options.modes {
            scenario.check_modes_interval(interval)?;
            own_files.push(MODES.to_owned());
        }
        options.picture.check(scenario)?;
        let output = OutputFolder::create(path.as_ref())?;
        let start = |_| Timelapse::new(&output, scenario, &options.picture, &options.film);
        let timelapse = options.frames.as_ref().map(start).transpose()?.map(Box::new);
        let lock = output.lock(LOCK)?;
        let mut previous_files = previous_files(&output, &lock, scenario);
        output.check_writable(own_files.iter().chain(&previous_files), options.overwrite)?;
        previous_files.extend(own_files.iter().filter(|name| output.path(name).exists()).cloned());
        Ok(Self {
            output,
            options: options.clone(),
            scheduled,
            timelapse,
            own_files,
            previous_files,
            lock,
        })
    }
}

fn frame_files(ticks: RangeInclusive<u64>, frames: &Schedule) -> Result<Vec<String>> {
    let ticks = limited(frames, ticks).ok_or(Error::TooManyFrames { most: MAX_TIMES })?;
    Ok(ticks.into_iter().map(frame_file).collect())
}
