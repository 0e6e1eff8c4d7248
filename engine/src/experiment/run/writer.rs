//! Writing a run's folder: rows and scheduled files along the way, and the rest at the end.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::file_names::{
    CHECKPOINT, GENOMES, LOCK, MANIFEST, MODES, PICTURE, RECORDING, REPORT, SUBFOLDERS, frame_file,
    scheduled_file,
};
use super::folder::{Checkpoints, RunFolder};
use super::statistics_file::StatisticsFile;
use super::summary::{RunSummary, quote_large_seeds};
use crate::experiment::error::{Result, WriteError};
use crate::experiment::figures::painter::Image;
use crate::experiment::files::folder::FileWriter;
use crate::experiment::files::modes::modes_table;
use crate::experiment::files::phylogeny::save_tree;
use crate::experiment::files::pictures::save_png;
use crate::experiment::files::planes::{plane_file, save_plane};
use crate::experiment::files::scheduled::Content;
use crate::experiment::files::table::{NamedRow, Table};
use crate::experiment::report::Report;
use crate::simulation::{Simulation, Specimen};
use crate::storage::{Draining, Recording};

/// How many of the most numerous species have their genomes written out.
const GENOMES_WRITTEN: usize = 20;
const TEN_MINUTES: Duration = Duration::from_secs(600);

pub struct RunWriter {
    table: StatisticsFile,
    /// The last tick whose files were written.
    written_at: Option<u64>,
    last_saved: Instant,
    /// A checkpoint that is being written while the world runs on, with its tick.
    draining: Option<(u64, Draining<Result<()>>)>,
    /// The tick and path of the latest snapshot that has become whole, until the run takes it.
    pub new_snapshot: Option<(u64, PathBuf)>,
    /// Last, so that the open files are closed before the lock is released.
    folder: RunFolder,
}

impl RunWriter {
    pub fn open(mut folder: RunFolder, rows: &Table) -> Result<Self> {
        // If this run dies, the list tells the next one which files it may remove.
        let names: Vec<_> =
            folder.own_files.iter().chain(&folder.previous_files).map(String::as_str).collect();
        let listed = folder.lock.set_text(names.join("\n"));
        listed.map_err(|error| folder.output.write_error(LOCK, error))?;
        Ok(Self {
            table: StatisticsFile::begin(&folder.output, rows)?,
            written_at: None,
            last_saved: Instant::now(),
            draining: None,
            new_snapshot: None,
            folder,
        })
    }

    /// The next tick at which a file is due.
    pub fn next_file_after(&self, tick: u64) -> Option<u64> {
        let checkpoints = match &self.folder.options.checkpoints {
            Checkpoints::At(ticks) => Some(ticks),
            Checkpoints::EveryTenMinutes | Checkpoints::Never => None,
        };
        let schedules = self.folder.scheduled.schedules().chain(checkpoints);
        schedules.chain(&self.folder.options.frames).filter_map(|at| at.next_after(tick)).min()
    }

    fn is_checkpoint_due(&self, tick: u64) -> bool {
        match &self.folder.options.checkpoints {
            Checkpoints::EveryTenMinutes => self.last_saved.elapsed() >= TEN_MINUTES,
            Checkpoints::At(ticks) => ticks.contains(tick),
            Checkpoints::Never => false,
        }
    }

    pub fn add_row(&mut self, row: NamedRow) -> Result<()> {
        self.table.add_row(&self.folder.output, row)
    }

    /// Writes the files of this tick, once. The first tick needs no checkpoint.
    pub async fn write_due_files(&mut self, world: &mut Simulation) -> Result<()> {
        if self.draining.as_ref().is_some_and(|(_, draining)| draining.is_finished()) {
            self.finish_checkpoint().await?;
        }
        let (tick, mut snapshot) = (world.tick(), None);
        let last_written = self.written_at.replace(tick);
        if last_written == Some(tick) {
            return Ok(());
        }
        if self.folder.options.frames.as_ref().is_some_and(|ticks| ticks.contains(tick))
            && let Some(timelapse) = &mut self.folder.timelapse
        {
            self.folder.previous_files.remove(&frame_file(tick));
            timelapse.add_frame(world).await?;
        }
        for content in self.folder.scheduled.due_at(tick) {
            let name = scheduled_file(tick, content);
            content.save(&self.folder.output, &name, world).await?;
            self.folder.previous_files.remove(&name);
            if matches!(content, Content::Snapshot) {
                snapshot = Some(name);
            }
        }
        if let Some(name) = snapshot {
            self.finish_checkpoint().await?;
            self.note_snapshot(tick, &name)?;
        }
        if last_written.is_some() && self.is_checkpoint_due(tick) {
            self.start_checkpoint(world).await?;
        }
        Ok(())
    }

    async fn start_checkpoint(&mut self, world: &mut Simulation) -> Result<()> {
        self.finish_checkpoint().await?;
        match world.capture().await? {
            Some(capture) => {
                let output = self.folder.output.clone();
                let draining = capture.drain(async move |capture| {
                    output.write_async(CHECKPOINT, async |file| Ok(capture.save(file).await?)).await
                });
                self.draining = Some((world.tick(), draining));
            }
            None => self.save_snapshot(CHECKPOINT, world).await?,
        }
        self.last_saved = Instant::now();
        Ok(())
    }

    /// Waits for a checkpoint that is being written.
    pub async fn finish_checkpoint(&mut self) -> Result<()> {
        let Some((tick, draining)) = self.draining.take() else { return Ok(()) };
        draining.finish().await?;
        self.note_snapshot(tick, CHECKPOINT)
    }

    pub async fn save_snapshot(&mut self, name: &str, world: &mut Simulation) -> Result<()> {
        self.finish_checkpoint().await?;
        Content::Snapshot.save(&self.folder.output, name, world).await?;
        self.note_snapshot(world.tick(), name)
    }

    fn note_snapshot(&mut self, tick: u64, name: &str) -> Result<()> {
        self.folder.previous_files.remove(name);
        self.new_snapshot = Some((tick, self.folder.output.path(name)));
        self.retire_previous_run()
    }

    /// Removes the files of a previous run. Call it only once this one has saved a snapshot, so that
    /// the folder always holds one to resume from.
    fn retire_previous_run(&mut self) -> Result<()> {
        let RunFolder { output, previous_files, .. } = &mut self.folder;
        std::mem::take(previous_files).iter().try_for_each(|name| output.remove(name))?;
        for subfolder in SUBFOLDERS {
            // This succeeds only if it is empty.
            let _ = std::fs::remove_dir(output.path(subfolder));
        }
        Ok(())
    }

    /// Completes any film, or gives the reason why it could not be written.
    pub fn finish_film(&mut self) -> Option<String> {
        self.folder.timelapse.take()?.finish()
    }

    /// Writes every remaining file but the final snapshot and the film, and gives the path of the report.
    pub async fn finish(
        self,
        world: &mut Simulation,
        summary: &RunSummary,
        command: Option<&str>,
    ) -> Result<PathBuf> {
        let output = &self.folder.output;
        self.table.finish(output)?;
        let (recording, mut recording_bytes) = (world.recording().await?, Vec::new());
        recording.write(&mut recording_bytes)?;
        output.write(RECORDING, |file| Ok(file.write_all(&recording_bytes)?))?;
        save_png(output, PICTURE, &Image::draw(world, &self.folder.options.picture).await?)?;
        for export in &self.folder.scheduled.exports {
            save_plane(output, &plane_file(export), world, export).await?;
        }

        let (leaders, lineage) = (world.specimens(GENOMES_WRITTEN).await?, world.lineage().await?);
        save_tree(output, "", &lineage)?;
        output.write(GENOMES, |file| write_genomes(file, world.tick(), &leaders))?;
        if self.folder.options.modes.is_some() {
            output.write(MODES, |file| Ok(modes_table(&world.modes()).write_csv(file)?))?;
        }
        let manifest = manifest(&self.folder, world, summary, &recording, command);
        output.write(MANIFEST, |file| Ok(writeln!(file, "{manifest:#}")?))?;
        let report = Report {
            lineage: &lineage,
            leaders: &leaders,
            recording_name: RECORDING,
            recording: &recording_bytes,
            command,
            picture: &self.folder.options.picture,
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
