//! `gigaplate view`, which is also what `gigaplate` alone does.

use std::io::Write;

use anyhow::Context;
use gigaplate_engine::{Backend, BuiltIn, Simulation, Size};
use gigaplate_viewer::{Error, Start};
use serde_json::json;

use crate::options::{BackendFlags, ScenarioFlags};
use crate::source::Source;

/// Watch a world in a window, and interfere
#[derive(Clone, clap::Args)]
#[command(mut_arg("browser_conditions", |flag| flag.hide(true)))]
pub struct Arguments {
    /// A built-in scenario, a .toml file, a .gplate snapshot or a .gprec recording. With no size
    /// given, a built-in one is as large as this machine runs briskly
    #[arg(default_value = "genesis")]
    source: String,
    #[command(flatten)]
    scenario: ScenarioFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

pub fn run(Arguments { source, scenario: flags, backend }: Arguments) -> anyhow::Result<()> {
    let choice = backend.choice()?;
    let file = || anyhow::Ok(Start::file(&source, std::fs::read(&source).context(source.clone())?));
    let is_sized = flags.size.is_some()
        || flags.set.iter().any(|(key, _)| key.trim().eq_ignore_ascii_case("world.size"));
    let start = match Source::open(&source, &flags)? {
        Source::Scenario(_) if !is_sized && BuiltIn::named(&source).is_ok() => {
            Start::fitted(flags.builder(&source)?)
        }
        Source::Scenario(_) => Start::scenario(flags.builder(&source)?),
        Source::Snapshot(_, commands) => commands.into_iter().fold(file()?, Start::then),
        Source::Recording(_) => file()?,
    };
    gigaplate_viewer::show(start, &choice).map_err(|error| match error {
        Error::NoWindow(_) => anyhow::anyhow!("{error}; `gigaplate run` needs none"),
        other => other.into(),
    })
}

/// `gigaplate bench --window`.
pub fn bench(
    world: Simulation,
    backend: &Backend,
    screen: Size,
    ticks: u64,
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let (name, size) = (world.scenario().name().to_owned(), world.scenario().size());
    let found = gigaplate_viewer::measure(world, backend, screen, ticks)?;
    let milliseconds = |time: std::time::Duration| 1e3 * time.as_secs_f64();
    let (headless, watched) = (found.headless_ticks_per_second, found.watched_ticks_per_second);
    if json {
        let frames = found.frames.iter().map(|frame| {
            json!({
                "zoom": frame.zoom,
                "map_milliseconds": milliseconds(frame.map),
                "window_milliseconds": milliseconds(frame.window),
                "lone_milliseconds": milliseconds(frame.lone),
                "bytes_read_back": frame.read_back,
            })
        });
        let report = json!({
            "scenario": name,
            "size": size.to_string(),
            "window": screen.to_string(),
            "adapter": backend.to_string(),
            "frames": frames.collect::<Vec<_>>(),
            "headless_ticks_per_second": headless,
            "ticks_per_second": watched,
            "frames_per_second": found.frames_per_second,
            "pictures_per_second": found.pictures_per_second,
            "input_milliseconds": milliseconds(found.input_delay),
        });
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(out, "{name} at {size} on {backend}, in a window of {screen}")?;
    writeln!(out, "  zoom   map alone   with panels   one by itself   read back")?;
    for frame in &found.frames {
        let [map, window, lone] = [frame.map, frame.window, frame.lone].map(milliseconds);
        writeln!(
            out,
            "  {:<5} {map:7.3} ms {window:10.3} ms {lone:12.3} ms {:9} B",
            frame.zoom, frame.read_back
        )?;
    }
    writeln!(
        out,
        "  speed     {watched:.1} ticks/s, which is {:.1}% of {headless:.1} with no window",
        100.0 * watched / headless
    )?;
    writeln!(
        out,
        "  frames    {:.1} a second, {:.1} with a new picture",
        found.frames_per_second, found.pictures_per_second
    )?;
    Ok(writeln!(
        out,
        "  input     shows within {:.1} ms, 95 times in 100",
        milliseconds(found.input_delay)
    )?)
}
