//! `gigaplate view`, which is also what `gigaplate` alone does.

mod bench;

use anyhow::Context;
use gigaplate_engine::experiment::WorldSource;
use gigaplate_viewer::{Error, Start};

pub use self::bench::bench;
use crate::backend::BackendFlags;
use crate::options::ScenarioFlags;

/// Watch a world in a window, and interfere
#[derive(Clone, clap::Args)]
#[command(mut_arg("browser_conditions", |flag| flag.hide(true)))]
pub struct Arguments {
    /// A built-in scenario, a .toml file, a .gplate snapshot or a .gprec recording. With no size
    /// given, a scenario is as large as this machine runs briskly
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
    let start = match WorldSource::open(&source, &flags.overrides())? {
        WorldSource::Scenario(_) if !is_sized => {
            Start::fitted(flags.overrides().open_scenario(&source)?)
        }
        WorldSource::Scenario(_) => Start::scenario(flags.overrides().open_scenario(&source)?),
        WorldSource::Snapshot(_, commands) => commands.into_iter().fold(file()?, Start::then),
        _ => file()?,
    };
    gigaplate_viewer::show(start, &choice).map_err(|error| match error {
        Error::NoWindow(_) => anyhow::anyhow!("{error}; `gigaplate run` needs none"),
        other => other.into(),
    })
}
