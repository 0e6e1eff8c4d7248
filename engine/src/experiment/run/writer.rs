//! Writing a run's folder: rows, frames and checkpoints along the way, and the rest at the end.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::file_names::{
    FRAMES_FOLDER, GENOMES, LOCK, MANIFEST, PICTURE, RECORDING, REPORT, STATISTICS, frame_file,
};
use super::folder::{Checkpoints, RunFolder};
use super::phylogeny;
use super::summary::{RunSummary, quote_large_seeds};
use super::timelapse::Timelapse;
use crate::experiment::error::{Result, WriteError};
use crate::experiment::files::folder::FileWriter;
use crate::experiment::files::pictures::save_png;
use crate::experiment::files::planes::{plane_file, save_plane};
use crate::experiment::files::table::write_rows;
use crate::experiment::report::Report;
use crate::simulation::{Simulation, Specimen};
use crate::statistics::Statistics;
use crate::storage::Recording;

/// How many of the most numerous species have their genomes written out.
const GENOMES_WRITTEN: usize = 20;
const TEN_MINUTES: Duration = Duration::from_secs(600);

pub struct RunWriter {
    table: FileWriter,
    table_has_header: bool,
    timelapse: Timelapse,
    last_saved: Instant,
    /// Last, so that the open files are closed before the lock is released.
    folder: RunFolder,
}

impl RunWriter {
    pub fn open(mut folder: RunFolder) -> Result<Self> {
        // If this run dies, the list tells the next one which files it may remove.
        let names: Vec<_> =
            folder.own_files.iter().chain(&folder.previous_files).map(String::as_str).collect();
        let listed = folder.lock.set_text(names.join("\n"));
        listed.map_err(|error| folder.output.write_error(LOCK, error))?;
        Ok(Self {
            table: folder.output.begin(STATISTICS)?,
            table_has_header: false,
            timelapse: Timelapse::default(),
            last_saved: Instant::now(),
            folder,
        })
    }

    /// Ticks from `tick` to the next frame or checkpoint that falls on a set tick.
    pub fn ticks_to_output(&self, tick: u64) -> Option<u64> {
        let checkpoints = match self.folder.options.checkpoints {
            Checkpoints::EveryTicks(interval) => Some(interval),
            Checkpoints::EveryTenMinutes | Checkpoints::Never => None,
        };
        let intervals = [checkpoints, self.folder.options.frames].into_iter().flatten();
        intervals.map(|interval| interval.get() - tick % interval).min()
    }

    pub fn is_checkpoint_due(&self, tick: u64) -> bool {
        match self.folder.options.checkpoints {
            Checkpoints::EveryTenMinutes => self.last_saved.elapsed() >= TEN_MINUTES,
            Checkpoints::EveryTicks(interval) => tick % interval == 0,
            Checkpoints::Never => false,
        }
    }

    pub fn add_row(&mut self, row: &Statistics) -> Result<()> {
        let (names, figures): (Vec<_>, Vec<_>) = row.figures(&row.recent).into_iter().unzip();
        let header = (!std::mem::replace(&mut self.table_has_header, true)).then_some(names);
        let cells = figures.iter().map(ToString::to_string).collect();
        write_rows(&mut self.table, header.into_iter().chain([cells]))
            .map_err(|error| self.folder.output.write_error(STATISTICS, error))
    }

    pub async fn add_frame_if_due(&mut self, world: &mut Simulation) -> Result<()> {
        if self.folder.options.frames.is_some_and(|interval| world.tick() % interval == 0) {
            self.folder.previous_files.remove(&frame_file(world.tick()));
            self.timelapse.add_frame(&self.folder.output, world).await?;
        }
        Ok(())
    }

    /// Saves the world, and only then removes the files of a previous run. So the folder always holds
    /// a snapshot to resume from.
    pub async fn save_snapshot(&mut self, name: &str, world: &mut Simulation) -> Result<PathBuf> {
        let RunFolder { output, previous_files, .. } = &mut self.folder;
        output.write_async(name, async |file| Ok(world.save(file).await?)).await?;
        previous_files.remove(name);
        std::mem::take(previous_files).iter().try_for_each(|name| output.remove(name))?;
        // This succeeds only if the folder of frames is empty.
        let _ = std::fs::remove_dir(output.path(FRAMES_FOLDER));
        self.last_saved = Instant::now();
        Ok(output.path(name))
    }

    /// Writes every remaining file but the final snapshot, and gives the path of the report.
    pub async fn finish(
        self,
        world: &mut Simulation,
        summary: &RunSummary,
        command: Option<&str>,
    ) -> Result<PathBuf> {
        let output = &self.folder.output;
        drop(self.table);
        output.commit(STATISTICS)?;
        self.timelapse.finish(output)?;
        let (recording, mut recording_bytes) = (world.recording().await?, Vec::new());
        recording.write(&mut recording_bytes)?;
        output.write(RECORDING, |file| Ok(file.write_all(&recording_bytes)?))?;
        save_png(output, PICTURE, world).await?;
        for export in &self.folder.exports {
            save_plane(output, &plane_file(export), world, export).await?;
        }

        let (leaders, lineage) = (world.specimens(GENOMES_WRITTEN).await?, world.lineage().await?);
        for (name, write) in phylogeny::FILES {
            output.write(name, |file| write(file, &lineage))?;
        }
        output.write(GENOMES, |file| write_genomes(file, world.tick(), &leaders))?;
        let manifest = manifest(&self.folder, world, summary, &recording, command);
        output.write(MANIFEST, |file| Ok(writeln!(file, "{manifest:#}")?))?;
        let report = Report {
            lineage: &lineage,
            leaders: &leaders,
            recording_name: RECORDING,
            recording: &recording_bytes,
            command,
        };
        output.write_async(REPORT, async |file| report.write(file, world).await).await?;
        self.folder.lock.remove();
        Ok(output.path(REPORT))
    }
}

fn write_genomes(file: &mut FileWriter, tick: u64, leaders: &[Specimen]) -> Result<(), WriteError> {
    writeln!(
        file,
        "# The most numerous species at tick {tick}, each with the traits of its typical cell."
    )?;
    writeln!(file, "# Copy a table into a scenario to inoculate it.\nformat = 1")?;
    for leader in leaders {
        write!(file, "\n# {} cells\n{}", leader.population, leader.organism)?;
    }
    Ok(())
}

/// The content of `run.json`: the summary, what is needed to repeat the run, and its files.
fn manifest(
    folder: &RunFolder,
    world: &Simulation,
    summary: &RunSummary,
    recording: &Recording,
    command: Option<&str>,
) -> Value {
    let (rules_from_tick, rules) = recording.rules().pop().unwrap_or_default();
    // The manifest and the report are written after this list is made.
    let is_written = |name: &&String| {
        [MANIFEST, REPORT].contains(&name.as_str()) || folder.output.path(name).exists()
    };
    let mut manifest = summary.json.clone();
    manifest["version"] = json!(env!("CARGO_PKG_VERSION"));
    manifest["rules"] = json!(rules);
    manifest["rules_from_tick"] = json!(rules_from_tick);
    manifest["command"] = json!(command);
    manifest["resolved_scenario"] = json!(world.scenario());
    manifest["files"] = json!(folder.own_files.iter().filter(is_written).collect::<Vec<_>>());
    quote_large_seeds(&mut manifest);
    manifest
}
