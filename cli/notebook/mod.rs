//! Everything that `--out` holds: what is written along the way, and what at the end.

pub mod ownership;
mod phylogeny;
mod report;
mod timelapse;

use std::collections::BTreeSet;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Context;
use gigaplate_engine::{Export, Scenario, Simulation, Statistics};
use serde_json::{Value, json};

use self::report::Report;
use self::timelapse::Timelapse;
use crate::failure::BadInput;
use crate::lock::Lock;
use crate::output::Folder;
use crate::pictures::{self, PICTURE_SIDE};
use crate::session::exact_in_javascript;
use crate::table::Table;

pub const SNAPSHOT: &str = "final.gplate";
pub const REPORT: &str = "report.html";
pub const CHECKPOINT: &str = "checkpoint.gplate";
const RECORDING: &str = "run.gprec";
const STATISTICS: &str = "stats.csv";
const PICTURE: &str = "final.png";
const GENOMES: &str = "genomes.toml";
const RUN: &str = "run.json";

/// The species whose genomes are written out.
const LEADERS: usize = 20;
const MOST_FRAMES: u64 = 10_000;

#[derive(clap::Args)]
pub struct NotebookFlags {
    /// Write the report, statistics, picture, snapshot, recording and tree of life into this folder
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Also write these planes there as .npy files, such as energy,diet or REGION.marker
    #[arg(long, value_name = "PLANES", value_delimiter = ',', requires = "out")]
    pub export: Vec<String>,
    /// Also write a picture there every N ticks, and all of them as timelapse.gif
    #[arg(long, value_name = "N", requires = "out", value_parser = crate::options::positive)]
    pub frames: Option<u64>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "out")]
    overwrite: bool,
}

/// A folder that is this run's alone, and in which it has written nothing yet.
pub struct Desk {
    folder: Folder,
    lock: Lock,
    /// All that it may write.
    files: Vec<String>,
    /// What `--overwrite` has yet to remove.
    earlier: BTreeSet<String>,
    exports: Vec<Export>,
    frames: Option<u64>,
}

pub struct Notebook<'a> {
    folder: &'a Folder,
    lock: &'a mut Lock,
    files: &'a [String],
    earlier: &'a mut BTreeSet<String>,
    exports: &'a [Export],
    table: Table<'a>,
    has_header: bool,
    timelapse: Option<Timelapse>,
}

fn plane_file(export: &Export) -> String {
    format!("{}.npy", export.name())
}

fn keep_seeds_exact(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(keep_seeds_exact),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| match field.as_u64() {
            Some(seed) if key.ends_with("seed") => *field = exact_in_javascript(seed),
            _ => keep_seeds_exact(field),
        }),
        _ => {}
    }
}

impl NotebookFlags {
    pub fn prepare(
        &self,
        scenario: &Scenario,
        ticks: RangeInclusive<u64>,
    ) -> anyhow::Result<Option<Desk>> {
        let Some(path) = &self.out else { return Ok(None) };
        let exports = self
            .export
            .iter()
            .map(|name| Export::new(scenario, name))
            .collect::<Result<Vec<_>, _>>()?;
        let fixed = [STATISTICS, PICTURE, SNAPSHOT, CHECKPOINT, RECORDING, GENOMES, REPORT, RUN];
        let mut files: Vec<_> = fixed
            .into_iter()
            .chain(phylogeny::FILES.map(|(name, _)| name))
            .map(str::to_owned)
            .collect();
        files.extend(exports.iter().map(plane_file));
        if let Some(interval) = self.frames {
            if (ticks.end() - ticks.start()) / interval > MOST_FRAMES {
                return Err(BadInput(format!(
                    "a run makes at most {MOST_FRAMES} frames; give --frames more ticks"
                ))
                .into());
            }
            let frames = ticks.start().div_ceil(interval)..=ticks.end() / interval;
            files.extend(
                frames
                    .map(|nth| timelapse::frame_file(nth * interval))
                    .chain([timelapse::ANIMATION.to_owned()]),
            );
        }
        let folder = Folder::prepare(path)?;
        let lock = folder.lock(ownership::LOCK)?;
        let mut earlier = ownership::earlier_files(&folder, &lock, scenario);
        folder.check_free(files.iter().chain(&earlier), self.overwrite)?;
        earlier.extend(files.iter().filter(|name| folder.path(name).exists()).cloned());
        Ok(Some(Desk { folder, lock, files, earlier, exports, frames: self.frames }))
    }
}

impl Desk {
    pub fn open(&mut self) -> anyhow::Result<Notebook<'_>> {
        let names: Vec<_> = self.files.iter().chain(&self.earlier).map(String::as_str).collect();
        self.lock
            .note(names.join("\n"))
            .with_context(|| self.folder.cannot_write(ownership::LOCK))?;
        let Self { folder, lock, files, earlier, exports, frames } = self;
        let table = Table::start(folder, STATISTICS)?;
        Ok(Notebook {
            folder,
            lock,
            files,
            earlier,
            exports,
            table,
            has_header: false,
            timelapse: frames.map(Timelapse::new),
        })
    }
}

impl Notebook<'_> {
    pub fn add_row(&mut self, row: &Statistics) -> anyhow::Result<()> {
        let (names, figures): (Vec<_>, Vec<_>) = row.figures(&row.recent).into_iter().unzip();
        if !std::mem::replace(&mut self.has_header, true) {
            self.table.add(names)?;
        }
        self.table.add(figures.iter().map(ToString::to_string))
    }

    pub fn frame_interval(&self) -> Option<u64> {
        self.timelapse.as_ref().map(|timelapse| timelapse.interval)
    }

    /// Adds one if it is due.
    pub async fn add_frame(&mut self, world: &mut Simulation) -> anyhow::Result<()> {
        match &mut self.timelapse {
            Some(timelapse) if world.tick().is_multiple_of(timelapse.interval) => {
                self.earlier.remove(&timelapse::frame_file(world.tick()));
                timelapse.add(self.folder, world).await
            }
            _ => Ok(()),
        }
    }

    /// Once this run has a whole snapshot, the files of an earlier one go. So the folder never
    /// lacks a world to go on from.
    pub async fn save(&mut self, name: &str, world: &mut Simulation) -> anyhow::Result<PathBuf> {
        self.folder.write(name, async |sink| Ok(world.save(sink).await?)).await?;
        self.earlier.remove(name);
        std::mem::take(self.earlier).iter().try_for_each(|name| self.folder.remove(name))?;
        // It stays unless that has left it empty.
        let _ = std::fs::remove_dir(self.folder.path("frames"));
        Ok(self.folder.path(name))
    }

    /// To follow the [`SNAPSHOT`], from which all the rest can be had. `repeat` is a command that
    /// makes the same run from its scenario.
    pub async fn close(
        self,
        world: &mut Simulation,
        result: &Value,
        repeat: Option<String>,
    ) -> anyhow::Result<()> {
        let Self { folder, exports, .. } = self;
        self.table.finish()?;
        self.timelapse.map(|timelapse| timelapse.finish(folder)).transpose()?;
        let (recorded, mut recording) = (world.recording().await?, Vec::new());
        recorded.write(&mut recording)?;
        folder.write(RECORDING, async |sink| Ok(sink.write_all(&recording)?)).await?;
        folder
            .write(PICTURE, async |sink| pictures::write_png(sink, world, PICTURE_SIDE).await)
            .await?;
        for export in exports {
            folder
                .write(&plane_file(export), async |sink| {
                    pictures::write_plane(sink, world, export).await
                })
                .await?;
        }

        let (leaders, lineage) = (world.specimens(LEADERS).await?, world.lineage().await?);
        for (name, write) in phylogeny::FILES {
            folder.write(name, async |sink| write(sink, &lineage)).await?;
        }
        folder.write(GENOMES, async |sink| {
            writeln!(sink, "# The most numerous species at tick {}, each with the traits of its typical cell.", world.tick())?;
            writeln!(sink, "# Copy a table into a scenario to inoculate it.\nformat = 1")?;
            Ok(leaders.iter().try_for_each(|leader| write!(sink, "\n# {} cells\n{}", leader.population, leader.organism))?)
        }).await?;

        let mut run = result.clone();
        let (since, rules) = recorded.rules().pop().unwrap_or_default();
        run["version"] = json!(env!("CARGO_PKG_VERSION"));
        (run["rules"], run["rules_from_tick"]) = (json!(rules), json!(since));
        (run["command"], run["resolved_scenario"]) = (json!(repeat), json!(world.scenario()));
        keep_seeds_exact(&mut run["resolved_scenario"]);
        let is_written =
            |name: &&String| [RUN, REPORT].contains(&name.as_str()) || folder.path(name).exists();
        run["files"] = json!(self.files.iter().filter(is_written).collect::<Vec<_>>());
        folder.write(RUN, async |sink| Ok(writeln!(sink, "{run:#}")?)).await?;
        let report = Report { lineage: &lineage, leaders: &leaders, recording: &recording, repeat };
        folder.write(REPORT, async |sink| report.write(sink, world).await).await?;
        self.lock.finish();
        Ok(())
    }
}
