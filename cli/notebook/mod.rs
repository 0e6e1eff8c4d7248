//! Everything that `--out` holds: what is written along the way, and what at the end.

mod phylogeny;
mod report;
mod timelapse;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use gigaplate_engine::{Export, Scenario, Simulation, Statistics};
use serde_json::{Value, json};

use self::report::Report;
use self::timelapse::Timelapse;
use crate::failure::BadInput;
use crate::output::Folder;
use crate::pictures::{self, PICTURE_SIDE};
use crate::session::exact_in_javascript;
use crate::table::Table;

pub const SNAPSHOT: &str = "final.gplate";
pub const REPORT: &str = "report.html";
const CHECKPOINT: &str = "checkpoint.gplate";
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
    #[arg(long, value_name = "N", requires = "out", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "out")]
    overwrite: bool,
}

/// A folder with room for a notebook, in which nothing has been written yet.
pub struct Desk {
    folder: Folder,
    exports: Vec<Export>,
    frames: Option<u64>,
}

pub struct Notebook<'a> {
    desk: &'a Desk,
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
        Ok(Some(Desk {
            folder: Folder::prepare(path, files, self.overwrite)?,
            exports,
            frames: self.frames,
        }))
    }
}

impl Desk {
    pub fn open(&self) -> anyhow::Result<Notebook<'_>> {
        let table = Table::start(&self.folder, STATISTICS)?;
        Ok(Notebook {
            desk: self,
            table,
            has_header: false,
            timelapse: self.frames.map(Timelapse::new),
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
        self.desk.frames
    }

    /// Adds one if it is due.
    pub async fn add_frame(&mut self, world: &mut Simulation) -> anyhow::Result<()> {
        match &mut self.timelapse {
            Some(timelapse) if world.tick().is_multiple_of(timelapse.interval) => {
                timelapse.add(&self.desk.folder, world).await
            }
            _ => Ok(()),
        }
    }

    pub async fn checkpoint(&self, world: &mut Simulation) -> anyhow::Result<PathBuf> {
        self.desk.folder.write(CHECKPOINT, async |sink| Ok(world.save(sink).await?)).await?;
        Ok(self.desk.folder.path(CHECKPOINT))
    }

    /// The snapshot goes first, since all the rest can be had from it. `repeat` is a command that
    /// makes the same run from its scenario.
    pub async fn close(
        self,
        world: &mut Simulation,
        result: &Value,
        repeat: Option<String>,
    ) -> anyhow::Result<()> {
        let Desk { folder, exports, .. } = self.desk;
        folder.write(SNAPSHOT, async |sink| Ok(world.save(sink).await?)).await?;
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
        folder.write(RUN, async |sink| Ok(writeln!(sink, "{run:#}")?)).await?;
        let report = Report { lineage: &lineage, leaders: &leaders, recording: &recording, repeat };
        folder.write(REPORT, async |sink| report.write(sink, world).await).await
    }
}
