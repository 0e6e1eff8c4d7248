//! Claiming a folder for one run, and checking it before any tick is spent.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::Path;

use super::file_names::{
    ANIMATION, CHECKPOINT, GENOMES, LOCK, MANIFEST, PICTURE, RECORDING, REPORT, SNAPSHOT,
    STATISTICS, frame_file,
};
use super::phylogeny;
use super::previous_files::previous_files;
use crate::experiment::error::{Error, Result};
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::lock::LockFile;
use crate::experiment::files::planes::plane_file;
use crate::scenario::Scenario;
use crate::simulation::Export;

const MAX_FRAMES: u64 = 10_000;

/// What a run writes besides its report, statistics, picture, snapshot, recording and tree of life.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// Planes to write at the end as `.npy` files, such as `energy` or `REGION.marker`.
    pub export: Vec<String>,
    /// Writes a picture at each multiple of this many ticks, and all of them as `timelapse.gif`.
    pub frames: Option<NonZeroU64>,
    /// When to save `checkpoint.gplate`.
    pub checkpoints: Checkpoints,
    /// Whether to replace the results of a previous run. Other files in the folder stay.
    pub overwrite: bool,
}

/// When a run saves a snapshot to resume from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checkpoints {
    /// By the wall clock.
    #[default]
    EveryTenMinutes,
    /// At each multiple of this many ticks.
    EveryTicks(NonZeroU64),
    /// It saves only the final snapshot.
    Never,
}

/// A folder that is locked for one [`Run`](super::Run), and holds none of its results yet.
#[derive(Debug)]
pub struct RunFolder {
    pub(super) output: OutputFolder,
    pub(super) options: OutputOptions,
    pub(super) exports: Vec<Export>,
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
                .chain(phylogeny::FILES.map(|(name, _)| name))
                .map(str::to_owned)
                .collect();
        own_files.extend(exports.iter().map(plane_file));
        if let Some(interval) = options.frames {
            own_files.extend(timelapse_files(ticks, interval.get())?);
        }
        let output = OutputFolder::create(path.as_ref())?;
        let lock = output.lock(LOCK)?;
        let mut previous_files = previous_files(&output, &lock, scenario);
        output.check_writable(own_files.iter().chain(&previous_files), options.overwrite)?;
        previous_files.extend(own_files.iter().filter(|name| output.path(name).exists()).cloned());
        Ok(Self { output, options: options.clone(), exports, own_files, previous_files, lock })
    }
}

fn timelapse_files(ticks: RangeInclusive<u64>, interval: u64) -> Result<Vec<String>> {
    let (start, end) = ticks.into_inner();
    if end.saturating_sub(start) / interval > MAX_FRAMES {
        return Err(Error::TooManyFrames { most: MAX_FRAMES });
    }
    let frames = (start.div_ceil(interval)..=end / interval).map(|nth| frame_file(nth * interval));
    Ok(frames.chain([ANIMATION.to_owned()]).collect())
}
