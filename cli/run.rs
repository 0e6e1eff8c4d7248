//! `gigaplate run`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use gigaplate_engine::{Export, Simulation, Statistics, Stop, Totals};
use indicatif::HumanCount;
use serde_json::json;

use crate::options::{BackendFlags, ScenarioFlags};
use crate::output::Folder;
use crate::progress::{Progress, note};
use crate::table::Table;

const STATISTICS: &str = "stats.csv";
const PICTURE: &str = "final.png";

/// Evolve a world, with no window
#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in scenario, or a .toml file
    #[arg(default_value = "genesis")]
    source: String,
    #[command(flatten)]
    scenario: ScenarioFlags,
    /// How many ticks to run
    #[arg(long, value_name = "N", default_value_t = 5000)]
    ticks: u64,
    #[command(flatten)]
    backend: BackendFlags,
    /// Write stats.csv and final.png into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write these planes there as .npy files, such as energy,diet or REGION.marker
    #[arg(long, value_name = "PLANES", value_delimiter = ',', requires = "out")]
    export: Vec<String>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let scenario = arguments.scenario.load(&arguments.source)?;
    let exports = arguments.export.iter().map(|name| Export::new(&scenario, name));
    let exports = exports.collect::<Result<Vec<_>, _>>()?;
    let plane_file = |export: &Export| format!("{}.npy", export.name());
    let files =
        [STATISTICS, PICTURE].map(str::to_owned).into_iter().chain(exports.iter().map(plane_file));
    let folder = arguments
        .out
        .as_ref()
        .map(|path| Folder::prepare(path, files, arguments.overwrite))
        .transpose()?;
    let backend = arguments.backend.open().await?;
    let mut world = Simulation::new(&scenario, &backend).await?;
    note(&format!(
        "{}, {}, seed {}, on {backend}",
        scenario.name(),
        scenario.size(),
        scenario.seed()
    ));

    let mut table = folder.as_ref().map(|folder| Table::start(folder, STATISTICS)).transpose()?;
    let mut earlier = None;
    let record = |row: &Statistics| {
        table.as_mut().map_or(Ok(()), |table| add_row(table, row, earlier.replace(row.totals)))
    };
    let (last, seconds) = evolve(&mut world, arguments.ticks, record).await?;
    table.map(Table::finish).transpose()?;
    if let Some(folder) = &folder {
        folder.save_picture(PICTURE, &mut world).await?;
        for export in &exports {
            folder.save_plane(&plane_file(export), &mut world, export).await?;
        }
    }

    let (hash, rate) = (world.hash().await?, last.tick as f64 / seconds);
    if arguments.json {
        let result = json!({
            "scenario": scenario.name(),
            "size": scenario.size().to_string(),
            "seed": scenario.seed(),
            "tick": last.tick,
            "hash": hash.to_string(),
            "population": last.population,
            "species": last.species,
            "stopped": world.stopped().map(Stop::to_string),
            "backend": backend.kind(),
            "adapter": backend.to_string(),
            "ticks_per_second": rate,
        });
        return Ok(writeln!(out, "{result}")?);
    }
    if let Some(stop) = world.stopped() {
        writeln!(out, "{}", explain(stop, &last))?;
    }
    let [tick, cells, species] = [last.tick, last.population, last.species].map(HumanCount);
    writeln!(
        out,
        "Tick {tick}: {cells} cells in {species} species, at {rate:.1} ticks/s. Hash {hash}"
    )?;
    if let Some(path) = &arguments.out {
        writeln!(out, "The picture and statistics are in {}", path.display())?;
    }
    Ok(())
}

/// Totals cover the ticks since the row before. The first row follows the header.
fn add_row(table: &mut Table<'_>, row: &Statistics, earlier: Option<Totals>) -> anyhow::Result<()> {
    let (names, figures): (Vec<_>, Vec<_>) =
        row.figures(&earlier.unwrap_or_default()).into_iter().unzip();
    if earlier.is_none() {
        table.add(names)?;
    }
    table.add(figures.iter().map(ToString::to_string))
}

fn explain(stop: &Stop, last: &Statistics) -> String {
    let tick = HumanCount(last.tick);
    if *stop != Stop::Extinction {
        return format!("Stopped at tick {tick}: {stop}");
    }
    let causes = last.totals.deaths_by_cause().filter(|&(_, count)| count > 0);
    let causes: Vec<_> =
        causes.map(|(cause, count)| format!("{cause} {}", HumanCount(count))).collect();
    format!("Extinct by tick {tick}. Deaths: {}", causes.join(", "))
}

/// Hands over a row at the start, at each census and at the end. Returns the last, and the seconds
/// that the ticks took.
async fn evolve(
    world: &mut Simulation,
    ticks: u64,
    mut record: impl FnMut(&Statistics) -> anyhow::Result<()>,
) -> anyhow::Result<(Statistics, f64)> {
    let mut latest = world.statistics().await?;
    record(&latest)?;
    let (start, mut progress) = (Instant::now(), Progress::new("tick", ticks)?);
    while world.tick() < ticks && world.stopped().is_none() {
        let to_row = world.ticks_to_census().min(ticks - world.tick());
        let stride = to_row.min(progress.stride());
        world.step(stride).await?;
        if stride == to_row {
            latest = world.statistics().await?;
            record(&latest)?;
        }
        let [cells, species] = [latest.population, latest.species].map(HumanCount);
        progress.show(
            world.tick(),
            &format!("{cells} cells, {species} species, {:.0} ticks/s", progress.rate()),
        );
    }
    Ok((latest, start.elapsed().as_secs_f64().max(1e-9)))
}
