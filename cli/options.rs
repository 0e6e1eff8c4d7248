//! The flags that several subcommands share.

use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use gigaplate_engine::experiment::{
    Checkpoints, OutputOptions, Overrides, RowOptions, RunFolder, Schedule,
};
use gigaplate_engine::{Scenario, Size};

use crate::figures::{FilmFlags, PictureFlags};

#[derive(Clone, clap::Args)]
pub struct ScenarioFlags {
    /// The world's size [default: the scenario's, or 8192x4096]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// The seed of the history [default: the scenario's, or 1]
    #[arg(long, value_name = "N", value_parser = whole)]
    pub seed: Option<u64>,
    /// Override a key of the scenario, such as light.rate=12 or values.NAME=0.5; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

/// A whole number as files and other programs write it, such as `1_000`, `1e3` or `1000.0`.
pub fn whole(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().replace('_', "");
    let exact = |number: &f64| number.fract() == 0.0 && (0.0..=2_f64.powi(53)).contains(number);
    let as_float = || text.parse().ok().filter(exact).map(|number| number as u64);
    text.parse().ok().or_else(as_float).ok_or("give a whole number, such as 5000 or 5e3")
}

pub fn positive(text: &str) -> Result<NonZeroU64, &'static str> {
    NonZeroU64::new(whole(text)?).ok_or("give at least 1")
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl ScenarioFlags {
    pub fn overrides(&self) -> Overrides {
        let mut overrides = Overrides::default();
        overrides.size = self.size;
        overrides.seed = self.seed;
        overrides.set = self.set.clone();
        overrides
    }
}

#[derive(clap::Args)]
pub struct OutputFlags {
    /// Write the report, statistics, picture, snapshot, recording and tree of life into this folder
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Also write these planes there as .npy files, such as energy,diet, a declared field or variable, or REGION.marker
    #[arg(long, value_name = "PLANES", value_delimiter = ',', requires = "out")]
    pub export: Vec<String>,
    /// Write those planes along the way too. WHEN is 500 for every 500 ticks, at:100,2500 for those ticks, or log:10 for ten a decade
    #[arg(long, value_name = "WHEN", requires = "export")]
    planes: Option<Schedule>,
    /// Also keep snapshots there, at these ticks
    #[arg(long, value_name = "WHEN", requires = "out")]
    snapshots: Option<Schedule>,
    /// Also write pictures there at these ticks, and all of them as a film
    #[arg(long, value_name = "WHEN", requires = "out")]
    frames: Option<Schedule>,
    #[command(flatten)]
    pub film: FilmFlags,
    #[command(flatten)]
    pub picture: PictureFlags,
    /// Give stats.csv its rows at these ticks [default: at each census]
    #[arg(long, value_name = "WHEN", requires = "out")]
    rows: Option<Schedule>,
    /// Also give it a row just before and just after each event or command that edits cells, such as a transfer
    #[arg(long, requires = "out")]
    before_events: bool,
    /// Also measure open-ended evolution (MODES) every N ticks, for modes.csv and the report
    #[arg(long, value_name = "N", requires = "out", value_parser = whole)]
    modes: Option<u64>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "out")]
    overwrite: bool,
}

impl OutputFlags {
    pub fn row_options(&self) -> RowOptions {
        let mut options = RowOptions::default();
        options.ticks = self.rows.clone();
        options.before_events = self.before_events;
        options.before_commands = self.before_events;
        options
    }

    /// The flags that say at which ticks to write, as they were given. A switch has no value.
    pub fn timing_flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let flags = [
            ("--planes", &self.planes),
            ("--snapshots", &self.snapshots),
            ("--frames", &self.frames),
            ("--rows", &self.rows),
        ];
        let flags =
            flags.into_iter().filter_map(|(flag, at)| Some((flag, at.as_ref()?.to_string())));
        let modes = self.modes.map(|interval| ("--modes", interval.to_string()));
        flags.chain(modes).chain(self.before_events.then(|| ("--before-events", String::new())))
    }

    /// Claims the folder of `--out`, if there is one.
    pub fn claim_folder(
        &self,
        scenario: &Scenario,
        ticks: RangeInclusive<u64>,
        checkpoints: Checkpoints,
    ) -> anyhow::Result<Option<RunFolder>> {
        let Some(path) = &self.out else { return Ok(None) };
        let mut options = OutputOptions::default();
        options.export = self.export.clone();
        options.planes = self.planes.clone();
        options.snapshots = self.snapshots.clone();
        options.frames = self.frames.clone();
        options.picture = self.picture.options(scenario)?;
        options.film = self.film.options();
        options.modes = self.modes;
        options.checkpoints = checkpoints;
        options.overwrite = self.overwrite;
        Ok(Some(RunFolder::claim(path, scenario, ticks, &options)?))
    }
}
