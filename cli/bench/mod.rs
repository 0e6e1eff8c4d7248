//! `gigaplate bench`.

mod copy_floor;
mod median;
mod workload;
mod worlds;

use std::fmt::Display;
use std::io::Write;
use std::num::NonZeroU64;
use std::time::Instant;

use anyhow::ensure;
use gigaplate_engine::{Backend, Pass, Scenario, Statistics};
use gigaplate_runtime::AdapterKind;
use indicatif::HumanCount;
use serde::Serialize;
use serde_json::{Map, Value};

use self::median::median;
use self::workload::{Workload, shares};
use self::worlds::Worlds;
use crate::backend::BackendFlags;
use crate::doctor::{
    SELF_TEST_SCENARIO, SELF_TEST_SIZE, SELF_TEST_TICKS, check_energy_balance, self_test,
};
use crate::failure::BadInput;
use crate::messages::note;
use crate::options::ScenarioFlags;

/// Time the tick on a busy world, beside the copy floor
#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in scenario, or a .toml file
    #[arg(default_value = "crowded")]
    source: String,
    #[command(flatten)]
    scenario: ScenarioFlags,
    /// Ticks to time [default: 2000, or fewer for a large world without a hardware GPU]
    #[arg(long, value_name = "N", value_parser = crate::options::positive)]
    ticks: Option<NonZeroU64>,
    /// Ticks to run first, while species arise [default: half as many]
    #[arg(long, value_name = "N", value_parser = crate::options::whole)]
    warm_up: Option<u64>,
    /// Time this many worlds at once, with consecutive seeds; one tick advances them all
    #[arg(long, value_name = "N", value_parser = crate::options::positive)]
    #[cfg_attr(feature = "window", arg(conflicts_with = "window"))]
    ensemble: Option<NonZeroU64>,
    #[command(flatten)]
    pub backend: BackendFlags,
    /// Time the window instead, offscreen: its frames, its cost in ticks, and how soon input shows
    #[cfg(feature = "window")]
    #[arg(long, value_name = "WxH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "1920x1080")]
    window: Option<gigaplate_engine::Size>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

/// Ticks that are timed pass by pass, after the main measurement.
const PROFILED_TICKS: u64 = 21;
const MAX_WORLDS: u64 = 1 << 14;
const MAX_ENSEMBLE_AREA: u64 = 1 << 30;

#[derive(Serialize)]
struct Report {
    scenario: String,
    size: String,
    /// The worlds that each tick advances. The counts below are sums over them.
    ensemble: u64,
    backend: &'static str,
    adapter: String,
    browser_conditions: bool,
    warm_up: u64,
    ticks: u64,
    /// Over all the timed ticks, by the wall clock.
    ticks_per_second: f64,
    /// The median over the spans between censuses.
    median_ticks_per_second: f64,
    /// With several devices there is none.
    floor_ticks_per_second: Option<f64>,
    /// The lowest share of positions alive at any census.
    occupancy: f64,
    /// The fewest at any census.
    species: u64,
    /// How often each kind of event happens, for each cell and tick.
    rates: Map<String, Value>,
    /// How often each declared rule fires, for each position and tick.
    #[serde(skip_serializing_if = "Map::is_empty")]
    firings: Map<String, Value>,
    pass_milliseconds: Map<String, Value>,
    census_milliseconds: f64,
    gpu_bytes: Option<u64>,
}

/// About as many positions as a backend updates in the time that a benchmark should take.
fn affordable_positions(backend: &Backend) -> u64 {
    match backend {
        Backend::Gpu(gpu) if gpu.report().kind == AdapterKind::Software => 1 << 27,
        Backend::Several(all) => all.iter().map(affordable_positions).fold(0, u64::saturating_add),
        _ if backend.kind() == "gpu" => u64::MAX,
        _ => (rayon::current_num_threads() as u64) << 30,
    }
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let builder = arguments.scenario.overrides().open_scenario(&arguments.source)?;
    let (scenario, count) = (builder.build()?, arguments.ensemble.map_or(1, NonZeroU64::get));
    let (size, area) = (scenario.size(), scenario.size().area().saturating_mul(count));
    if count > 1 && (count > MAX_WORLDS || area > MAX_ENSEMBLE_AREA) {
        let cause = format!(
            "an ensemble has at most {MAX_WORLDS} worlds, and {MAX_ENSEMBLE_AREA} positions in all"
        );
        return Err(BadInput(cause).into());
    }
    let backend = arguments.backend.open(Backend::cpu_is_faster(size, count, u64::MAX)).await?;
    let usual = (affordable_positions(&backend) / area).clamp(10, 2000);
    let ticks = arguments.ticks.map_or(usual, NonZeroU64::get);
    let warm_up = arguments.warm_up.unwrap_or(ticks / 2);
    if warm_up == 0 && !matches!(backend, Backend::Cpu) {
        worlds::compile_shaders(&builder, count as usize, &backend).await?;
    }
    let mut worlds = Worlds::new(&builder, count as usize, &backend).await?;
    note(&format!(
        "{}, {}, on {backend}: {warm_up} ticks to warm up, then {ticks}",
        scenario.name(),
        sizes(count, size)
    ));
    let small = Scenario::built_in(SELF_TEST_SCENARIO)?.size(SELF_TEST_SIZE.parse()?).build()?;
    self_test(&small, &backend, SELF_TEST_TICKS).await?;
    if count > 1 {
        worlds::self_test(&backend).await?;
    }

    let before = worlds.each(async |world| {
        world.step(warm_up).await?;
        Ok(world.statistics().await?)
    })?;
    #[cfg(feature = "window")]
    if let Some(screen) = arguments.window {
        return crate::view::bench(
            worlds.into_world(),
            &backend,
            screen,
            ticks,
            arguments.json,
            out,
        );
    }
    let (spans, workload) = time_spans(&mut worlds, ticks, before)?;
    let (pass_milliseconds, census_milliseconds) = profile(&mut worlds, ticks.min(PROFILED_TICKS))?;
    let gpu_bytes = if let Backend::Gpu(gpu) = &backend { Some(gpu.memory().peak) } else { None };
    drop(worlds);

    let report = Report {
        scenario: scenario.name().to_owned(),
        size: size.to_string(),
        ensemble: count,
        backend: backend.kind(),
        adapter: backend.to_string(),
        browser_conditions: arguments.backend.browser_conditions,
        warm_up,
        ticks,
        ticks_per_second: ticks as f64 / spans.iter().map(|&(_, seconds)| seconds).sum::<f64>(),
        median_ticks_per_second: median(
            spans.iter().map(|&(ticks, seconds)| ticks as f64 / seconds).collect(),
        ),
        floor_ticks_per_second: copy_floor::ticks_per_second(&backend, area).await?,
        occupancy: workload.fewest_cells as f64 / area as f64,
        species: workload.fewest_species,
        rates: shares(&workload.events, workload.cell_ticks),
        firings: shares(&workload.firings, area.saturating_mul(ticks)),
        pass_milliseconds,
        census_milliseconds,
        gpu_bytes,
    };
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    }
    print(&report, &scenario, out)
}

fn sizes(worlds: u64, size: impl Display) -> String {
    if worlds == 1 { size.to_string() } else { format!("{} worlds of {size}", HumanCount(worlds)) }
}

/// The ticks and the seconds of each span between censuses, and what happened in them. `before` has
/// the statistics of each world.
fn time_spans(
    worlds: &mut Worlds,
    ticks: u64,
    mut before: Vec<Statistics>,
) -> anyhow::Result<(Vec<(u64, f64)>, Workload)> {
    let (end, mut workload) = (before[0].tick.saturating_add(ticks), Workload::new(&before));
    let mut spans = Vec::new();
    while before[0].tick < end {
        let start = Instant::now();
        let after = worlds.each(async |world| {
            let tick = world.tick();
            ensure!(
                world.stopped().is_none(),
                "the world stopped at tick {tick}, too early to time"
            );
            world.step(world.ticks_to_census().min(end - tick)).await?;
            Ok(world.statistics().await?)
        })?;
        spans.push((after[0].tick - before[0].tick, start.elapsed().as_secs_f64()));
        after.iter().try_for_each(check_energy_balance)?;
        workload.add(&before, &after);
        before = after;
    }
    Ok((spans, workload))
}

/// The median milliseconds of each pass, and of the survey that a census makes. In an ensemble a pass
/// is timed as one world sees it.
fn profile(worlds: &mut Worlds, ticks: u64) -> anyhow::Result<(Map<String, Value>, f64)> {
    let (mut passes, mut surveys) = (Vec::new(), Vec::new());
    for _ in 0..ticks {
        passes.extend(worlds.each(async |world| Ok(world.step_timed().await?))?.concat());
        let start = Instant::now();
        worlds.each(async |world| Ok(world.statistics().await.map(drop)?))?;
        surveys.push(1e3 * start.elapsed().as_secs_f64());
    }
    let typical = |pass: Pass| {
        let times = passes
            .iter()
            .filter(|(timed, _)| *timed == pass)
            .map(|(_, time)| 1e3 * time.as_secs_f64());
        (pass.name().to_owned(), median(times.collect()).into())
    };
    Ok((Pass::TICK.into_iter().map(typical).collect(), median(surveys)))
}

fn print(report: &Report, scenario: &Scenario, out: &mut impl Write) -> anyhow::Result<()> {
    let Report { ticks_per_second: rate, floor_ticks_per_second: floor, .. } = *report;
    let figure =
        |figures: &Map<String, Value>, name: &str| figures[name].as_f64().unwrap_or_default();
    let percents = |rates: &Map<String, Value>, names: &[&str]| {
        let percent = |name: &&str| format!("{name} {:.2}%", 100.0 * figure(rates, name));
        names.iter().map(percent).collect::<Vec<_>>().join(", ")
    };
    let conditions = if report.browser_conditions { ", under a browser's conditions" } else { "" };
    writeln!(
        out,
        "{} at {} on {}{conditions}",
        report.scenario,
        sizes(report.ensemble, &report.size),
        report.adapter
    )?;
    writeln!(
        out,
        "  speed     {rate:.1} ticks/s over {} ticks (median {:.1})",
        report.ticks, report.median_ticks_per_second
    )?;
    if let Some(floor) = floor {
        let share = 100.0 * rate / floor;
        writeln!(out, "  floor     {floor:.1} copies/s; the tick reaches {share:.1}% of that")?;
    }
    for pass in Pass::TICK.map(Pass::name) {
        writeln!(out, "  {pass:<9} {:.3} ms", figure(&report.pass_milliseconds, pass))?;
    }
    writeln!(out, "  census    {:.3} ms each", report.census_milliseconds)?;
    let (alive, species) = (100.0 * report.occupancy, HumanCount(report.species));
    if scenario.expects_cells() {
        writeln!(out, "  workload  at least {alive:.1}% of the map alive, and {species} species")?;
    }
    if scenario.has_standard_biology() {
        let events = ["births", "deaths", "bites", "conflicts"];
        let actions = ["rests", "feeds", "secretions", "moves", "divisions", "shares", "attacks"];
        writeln!(out, "  a tick    {}", percents(&report.rates, &events))?;
        writeln!(out, "  actions   {}", percents(&report.rates, &actions))?;
    }
    let rules: Vec<_> = scenario.rule_names().collect();
    if !rules.is_empty() {
        writeln!(out, "  firings   {} of the positions", percents(&report.firings, &rules))?;
    }
    if let Some(bytes) = report.gpu_bytes {
        writeln!(out, "  memory    {} MiB on the GPU", bytes.div_ceil(1 << 20))?;
    }
    Ok(())
}
