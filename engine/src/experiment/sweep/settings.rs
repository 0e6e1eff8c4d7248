//! What a sweep is asked to do, as values or as a plan's file.

use std::path::Path;

use super::plan::{Keys, SweepPlan};
use super::source::SweepSource;
use crate::common::error::{Error, Result};
use crate::common::size::Size;
use crate::experiment::error;
use crate::experiment::schedule::Schedule;
use crate::scenario::{InputValue, read_text};

/// The newest version of the file format that this build reads.
const FORMAT: u32 = 1;
/// Limited because every combination is checked before the first run.
const MAX_COMBINATIONS: usize = 10_000;
const MAX_SEEDS: u64 = 100_000;
/// The key that a plan's `size` sets.
pub const SIZE_KEY: &str = "world.size";

/// The keys of a plan's file, other than its scenario, for [`SweepPlan::new`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SweepSettings {
    /// The world's size. A snapshot's cannot change.
    pub size: Option<Size>,
    /// The length of each run, unless it stops sooner.
    pub ticks: u64,
    /// The seed of each replicate. With none there is one replicate, which keeps the source's seed.
    pub seeds: Vec<u64>,
    /// Keys with one value for all runs, written as for [`ScenarioBuilder::set`](crate::ScenarioBuilder::set).
    pub set: Vec<(String, String)>,
    /// Keys with several values. The last key varies fastest.
    pub vary: Vec<(String, Vec<String>)>,
    /// Gives each run a row at its start and at these ticks, besides that at its end.
    pub every: Option<Schedule>,
    /// Gives it rows just before and just after [edits](crate::experiment::RowOptions).
    pub before_events: bool,
    /// Lets a run go on to its end when every cell is dead, so that it has all of its rows.
    pub after_extinction: bool,
    /// Planes to write at the end of each run.
    pub export: Vec<String>,
    /// Writes those planes at these ticks too.
    pub planes: Option<Schedule>,
    /// Keeps a snapshot of each run at these ticks.
    pub snapshots: Option<Schedule>,
    /// Keeps a snapshot of each run's end.
    pub final_snapshot: bool,
    /// Writes a picture of each run's end.
    pub pictures: bool,
    /// Writes each run's tree of life.
    pub trees: bool,
}

impl SweepPlan {
    /// Makes a plan, and checks every scenario that it makes.
    pub fn new(source: SweepSource, settings: &SweepSettings) -> error::Result<Self> {
        let SweepSettings { size, seeds, set, vary, export, .. } = settings;
        if seeds.len() as u64 > MAX_SEEDS {
            return Err(Error::input(format!("a plan has at most {MAX_SEEDS} seeds")).into());
        }
        let given = set.iter().map(|(key, _)| key).chain(vary.iter().map(|(key, _)| key));
        for key in given.filter(|_| !seeds.is_empty()) {
            refuse_seed_key(key, &InputValue::argument(key, ""))?;
        }
        let size = size.map(|size| (SIZE_KEY.to_owned(), format!("'{size}'")));
        let fixed = size
            .iter()
            .chain(set)
            .map(|(key, value)| Ok((key.clone(), InputValue::parse_override(key, value)?)));
        let mut keys = Keys {
            fixed: fixed.collect::<Result<_>>()?,
            varied: Vec::new(),
            exports: export.iter().map(|name| InputValue::argument("export", &name[..])).collect(),
        };
        for (key, values) in vary {
            let values = values.iter().map(|value| InputValue::parse_override(key, value));
            let place = InputValue::argument(key, "");
            add_varied(&mut keys, key.clone(), &place, values.collect::<Result<_>>()?)?;
        }
        Self::checked(source, settings.clone(), keys)
    }

    /// Reads a plan, and checks every scenario that it makes. `overrides` are keys of the plan,
    /// such as `seeds`, with their values.
    pub fn from_file(
        path: impl AsRef<Path>,
        overrides: &[(String, String)],
    ) -> error::Result<Self> {
        let path = path.as_ref();
        let mut document = InputValue::parse(&path.display().to_string(), &read_text(path)?)?;
        for (key, value) in overrides {
            document.set(key, InputValue::parse_override(key, value)?)?;
        }
        document.check_format(FORMAT)?;
        document.check_keys(&[
            "format",
            "scenario",
            "size",
            "ticks",
            "seeds",
            "every",
            "before_events",
            "after_extinction",
            "export",
            "planes",
            "snapshots",
            "pictures",
            "trees",
            "set",
            "vary",
        ])?;
        let source = document.require("scenario")?;
        let opened = SweepSource::open_from(path.parent().unwrap_or(path), &source.path()?);
        Self::checked(source.locate_error(opened)?, settings(&document)?, keys(&document)?)
    }
}

/// All but what [`keys`] reads.
fn settings(document: &InputValue) -> Result<SweepSettings> {
    let switch = |key| Ok::<_, Error>(document.optional(key, InputValue::switch)?.unwrap_or(false));
    let final_snapshot = switch("snapshots").ok();
    Ok(SweepSettings {
        seeds: document.optional("seeds", seeds)?.unwrap_or_default(),
        ticks: document.require("ticks")?.whole(0..=u64::MAX)?,
        every: document.optional("every", schedule)?,
        before_events: switch("before_events")?,
        after_extinction: switch("after_extinction")?,
        planes: document.optional("planes", schedule)?,
        snapshots: match final_snapshot {
            Some(_) => None,
            None => document.optional("snapshots", schedule)?,
        },
        final_snapshot: final_snapshot.unwrap_or(false),
        pictures: switch("pictures")?,
        trees: switch("trees")?,
        ..SweepSettings::default()
    })
}

fn keys(document: &InputValue) -> Result<Keys> {
    let leaves =
        |table| document.optional(table, InputValue::leaves).map(Option::unwrap_or_default);
    let size = document.get("size").map(|node| (SIZE_KEY.to_owned(), node));
    let (set, vary) = (leaves("set")?, leaves("vary")?);
    for (key, node) in set.iter().chain(&vary).filter(|_| document.get("seeds").is_some()) {
        refuse_seed_key(key, node)?;
    }
    let mut keys = Keys {
        fixed: size.into_iter().chain(set).map(|(key, node)| (key, node.clone())).collect(),
        varied: Vec::new(),
        exports: document.get("export").map_or(&[][..], InputValue::items).to_vec(),
    };
    for (key, node) in vary {
        add_varied(&mut keys, key, node, node.items().to_vec())?;
    }
    Ok(keys)
}

/// For the keys of a plan that has seeds.
fn refuse_seed_key(key: &str, place: &InputValue) -> Result<()> {
    match key {
        "world.seed" => Err(place.error("the plan's \"seeds\" would replace this")),
        _ => Ok(()),
    }
}

fn add_varied(
    keys: &mut Keys,
    key: String,
    place: &InputValue,
    values: Vec<InputValue>,
) -> Result<()> {
    keys.varied.push((key, values));
    match keys.combinations() as usize {
        0 => Err(place.error("give at least one value")),
        1..=MAX_COMBINATIONS => Ok(()),
        _ => {
            Err(place
                .error(format!("a plan has at most {MAX_COMBINATIONS} combinations of values")))
        }
    }
}

/// The items of a value that is written as a list, even of one.
fn list(node: &InputValue) -> Option<&[InputValue]> {
    Some(node.items()).filter(|items| !items.first().is_some_and(|only| std::ptr::eq(only, node)))
}

fn whole_numbers(nodes: &[InputValue]) -> Result<Vec<u64>> {
    nodes.iter().map(|node| node.whole(0..=u64::MAX)).collect()
}

/// A count, which stands for the seeds from 1 up, or a list.
fn seeds(node: &InputValue) -> Result<Vec<u64>> {
    match list(node) {
        Some([]) => Err(node.error("give a number of seeds, or a list of them")),
        Some(listed) => whole_numbers(listed),
        None => Ok((1..=node.whole(1..=MAX_SEEDS)?).collect()),
    }
}

/// A list of ticks, or else what a [`Schedule`] parses.
fn schedule(node: &InputValue) -> Result<Schedule> {
    match list(node) {
        Some(ticks) => whole_numbers(ticks).map(Schedule::at),
        None => node.locate_error(node.to_string().parse()),
    }
}
