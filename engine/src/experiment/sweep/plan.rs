//! A sweep's plan: one source, the values to try in it, and replicate seeds.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Serialize;

use super::file_names::attachment_endings;
use super::settings::SweepSettings;
use super::source::{Start, SweepSource};
use crate::common::cache::Cache;
use crate::common::size::Size;
use crate::experiment::error::{Error, Result};
use crate::experiment::files::scheduled::ScheduledFiles;
use crate::experiment::run::rows::BEFORE_COLUMN;
use crate::model::rules::RULES_VERSION;
use crate::model::rules::random::hash_combine;
use crate::scenario::{InputValue, MAX_CAUTIONS, Scenario};
use crate::simulation::Export;

/// The columns before the statistics. Those of the varied keys come after the first.
pub(super) const OWN_COLUMNS: [&str; 4] = ["run", "seed", "stopped", "hash"];

/// Limited because a sweep keeps a list of its runs, and each may leave files.
const MAX_RUNS: u64 = 1_000_000;
/// Replicates follow one another, so few combinations are being started at once.
const KEPT_COMBINATIONS: usize = 8;

/// The runs of a sweep: every combination of the values given for some keys of a scenario, each with
/// the same seeds.
#[derive(Debug, Clone)]
pub struct SweepPlan {
    pub(super) source: SweepSource,
    /// Its `size`, `set`, `vary` and `export` are in `keys`.
    pub(super) settings: SweepSettings,
    keys: Keys,
    /// The seeds, in the groups in which a folder took them. Runs are numbered a group at a time, so
    /// that more seeds leave every earlier run its number.
    seed_groups: Vec<Vec<u64>>,
    pub(super) scheduled: ScheduledFiles,
    /// How the name of each of a run's files ends, other than that of its rows.
    pub(super) attachments: Vec<String>,
    /// The name of every [figure](crate::Statistics::figures) that any run has.
    pub(super) statistics: Vec<String>,
    cautions: Vec<String>,
    /// The largest world of any run.
    pub(super) largest_size: Size,
    /// A hash that is equal for plans with the same results for each seed, however their files are
    /// written or placed.
    pub(super) fingerprint: u64,
    /// A run of each of the latest combinations.
    recent: Arc<Cache<u64, Arc<SweepRun>>>,
}

/// What only a scenario can check, with the places that an error names.
#[derive(Debug, Clone)]
pub(super) struct Keys {
    pub fixed: Vec<(String, InputValue)>,
    pub varied: Vec<(String, Vec<InputValue>)>,
    pub exports: Vec<InputValue>,
}

impl Keys {
    pub fn combinations(&self) -> u64 {
        self.varied.iter().map(|(_, values)| values.len() as u64).product()
    }
}

/// One run of a [`SweepPlan`].
#[derive(Clone)]
pub(super) struct SweepRun {
    pub start: Start,
    /// The value of each of the plan's [varied keys](SweepPlan::varied_keys), and then the seed.
    pub values: Vec<String>,
}

impl SweepPlan {
    pub(super) fn checked(
        source: SweepSource,
        settings: SweepSettings,
        keys: Keys,
    ) -> Result<Self> {
        let (planes, snapshots) = (settings.planes.clone(), settings.snapshots.clone());
        let mut plan = Self {
            fingerprint: source.fingerprint(),
            source,
            seed_groups: vec![settings.seeds.clone()],
            settings,
            keys,
            scheduled: ScheduledFiles { exports: Vec::new(), planes, snapshots },
            attachments: Vec::new(),
            statistics: Vec::new(),
            cautions: Vec::new(),
            recent: Arc::new(Cache::new(KEPT_COMBINATIONS)),
            largest_size: Size::new(1, 1)?,
        };
        if plan.run_count() > MAX_RUNS {
            return Err(Error::input(format!("a plan makes at most {MAX_RUNS} runs")));
        }
        plan.check_combinations()?;
        plan.attachments = attachment_endings(&plan)?;
        let SweepSettings { seeds, ticks, every, after_extinction, .. } = plan.settings.clone();
        let keys: Vec<_> = plan.varied_keys().map(str::to_owned).collect();
        let outputs = (every, after_extinction, plan.attachments.clone(), plan.statistics.clone());
        plan.add_to_fingerprint(&(RULES_VERSION, keys, seeds.is_empty(), ticks, outputs));
        Ok(plan)
    }

    /// Builds every combination, and collects their columns, cautions, largest size and fingerprint.
    fn check_combinations(&mut self) -> Result<()> {
        let mut named = HashSet::new();
        for combination in 0..self.keys.combinations() {
            let SweepRun { start: Start { scenario, resolved, .. }, values } =
                self.combination(combination, None)?;
            // The name is left out, since it can hold a path that differs between machines.
            let unnamed = Scenario { name: String::new(), ..scenario.clone() };
            self.add_to_fingerprint(&(unnamed, resolved, values));
            let export =
                |node: &InputValue| node.locate_error(Export::new(&scenario, node.text()?));
            self.scheduled.exports =
                self.keys.exports.iter().map(export).collect::<Result<_, _>>()?;
            self.statistics
                .extend(scenario.figure_names().filter(|name| named.insert(name.clone())));
            for caution in scenario.cautions() {
                if self.cautions.len() < MAX_CAUTIONS && !self.cautions.contains(&caution) {
                    self.cautions.push(caution);
                }
            }
            self.largest_size =
                std::cmp::max_by_key(self.largest_size, scenario.size, |size| size.area());
        }
        let before = self.settings.before_events.then_some(BEFORE_COLUMN);
        if let Some(name) = OWN_COLUMNS.into_iter().chain(before).find(|&name| named.contains(name))
        {
            let cause = format!(
                "a sweep has its own column \"{name}\"; rename the scenario's field or statistic"
            );
            return Err(Error::input(cause));
        }
        // It follows the tick.
        self.statistics.splice(1..1, before.map(str::to_owned));
        Ok(())
    }

    fn add_to_fingerprint(&mut self, part: &impl Serialize) {
        let bytes = serde_json::to_vec(part).unwrap_or_default();
        self.fingerprint = bytes.into_iter().map(u64::from).fold(self.fingerprint, hash_combine);
    }

    /// The nth combination. The last key varies fastest.
    fn combination(&self, nth: u64, seed: Option<u64>) -> Result<SweepRun> {
        let mut keys: Vec<_> =
            self.keys.fixed.iter().map(|(key, value)| (&key[..], value)).collect();
        let (mut values, mut stride) = (Vec::new(), self.keys.combinations());
        for (key, choices) in &self.keys.varied {
            stride /= choices.len() as u64;
            let value = &choices[(nth / stride) as usize % choices.len()];
            keys.push((key, value));
            values.push(value.to_string());
        }
        let start = self.source.with(&keys, seed)?;
        values.push(start.scenario.seed.to_string());
        Ok(SweepRun { start, values })
    }

    /// How many runs it makes.
    pub fn run_count(&self) -> u64 {
        self.keys.combinations() * self.settings.seeds.len().max(1) as u64
    }

    /// The combination and seed of the nth run, counted from zero. Within a group of seeds, the
    /// replicates of a combination follow one another.
    fn locate(&self, mut nth: u64) -> (u64, Option<u64>) {
        for seeds in &self.seed_groups {
            let replicates = seeds.len() as u64;
            match nth.checked_sub(replicates * self.keys.combinations()) {
                Some(later) => nth = later,
                None => return (nth / replicates, Some(seeds[(nth % replicates) as usize])),
            }
        }
        (nth, None)
    }

    pub(super) fn run(&self, nth: u64) -> Result<SweepRun> {
        let (combination, seed) = self.locate(nth);
        let build = || self.combination(combination, seed);
        let first = self.recent.get_or_try(combination, |_| build().map(Arc::new))?;
        let mut values = first.values.clone();
        match seed.filter(|&seed| seed != first.start.scenario.seed) {
            None => Ok(SweepRun { start: first.start.clone(), values }),
            Some(seed) => first.start.with_seed(seed).map_or_else(build, |start| {
                values.splice(self.keys.varied.len().., [seed.to_string()]);
                Ok(SweepRun { start, values })
            }),
        }
    }

    /// A hash that is equal for runs with the same number and results.
    pub(super) fn run_fingerprint(&self, nth: u64) -> u64 {
        let (combination, seed) = self.locate(nth);
        [nth, combination].into_iter().chain(seed).fold(self.fingerprint, hash_combine)
    }

    /// Numbers the runs of these groups of seeds first, and gives its other seeds, whose runs follow.
    /// It fails with any seed of theirs that it lacks.
    pub(super) fn number_after(&mut self, mut groups: Vec<Vec<u64>>) -> Result<Vec<u64>, u64> {
        let mut earlier = HashMap::new();
        groups.iter().flatten().for_each(|&seed| *earlier.entry(seed).or_insert(0) += 1);
        let mut others = self.settings.seeds.clone();
        others.retain(|seed| {
            earlier.get_mut(seed).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        if let Some(&lacking) = groups.iter().flatten().find(|seed| earlier[seed] > 0) {
            return Err(lacking);
        }
        groups.push(others.clone());
        self.seed_groups = groups;
        Ok(others)
    }

    /// How many runs each seed has.
    pub(super) fn combinations(&self) -> u64 {
        self.keys.combinations()
    }

    /// The keys that differ between runs.
    pub(super) fn varied_keys(&self) -> impl Iterator<Item = &str> {
        self.keys.varied.iter().map(|(key, _)| key.as_str())
    }

    /// The [cautions](Scenario::cautions) of its scenarios.
    pub fn cautions(&self) -> &[String] {
        &self.cautions
    }

    /// The size of its largest world.
    pub fn largest_size(&self) -> Size {
        self.largest_size
    }

    /// The length of a run that does not stop by itself.
    pub fn ticks(&self) -> u64 {
        self.settings.ticks
    }

    /// The first and last tick of such a run.
    pub(super) fn span(&self) -> RangeInclusive<u64> {
        let first = self.source.first_tick();
        first..=first.saturating_add(self.ticks())
    }
}
