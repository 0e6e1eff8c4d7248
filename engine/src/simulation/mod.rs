//! The one API that every front end drives.

mod auto_backend;
mod census;
mod commands;
mod drawing;
mod export;
mod hash;
mod histograms;
mod inspect;
pub mod parity;
mod patches;
mod picture;
mod replay;
#[cfg(not(target_arch = "wasm32"))]
mod self_test;
mod snapshot;
mod species;
mod specimens;
#[cfg(test)]
mod tests;
mod upgrade;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::time::Duration;

pub use self::census::Stop;
pub use self::drawing::{Detail, Drawing, Highlight, Layer, PaintedDisc, Placement};
pub use self::export::{Export, Rows};
pub use self::histograms::TraitHistogram;
pub use self::inspect::{Inspection, Reading};
pub use self::patches::Patches;
pub use self::picture::Picture;
pub use self::snapshot::Snapshot;
pub use self::specimens::Specimen;
use crate::backend::Backend;
use crate::backend::stepper::Stepper;
use crate::common::error::{Error, Result};
use crate::lineage::{Collection, Genealogy, Tracer};
use crate::model::climate::{Climate, Map};
use crate::model::layout::{Origin, RESERVED_SLOTS};
use crate::model::parameters::{Parameter, Parameters};
use crate::model::rates::ExactRates;
use crate::model::rules::stencil::Stencil;
use crate::model::rules::{Context, Pass, Tick, random};
use crate::model::rules_1::{self, Edition};
use crate::model::site::Site;
use crate::model::world::World;
use crate::pictures::lens::Lens;
use crate::scenario::Scenario;
use crate::statistics::{Statistics, Totals};
use crate::storage::{Entry, Journal};

/// The most ticks that the host prepares at once.
const TICKS_A_RUN: u64 = 256;
/// After a collection a GPU is given this many ticks to be busy with, before its newcomers are fetched.
const TICKS_BEFORE_TRACING: u64 = 12;

/// A running world.
///
/// Its history depends on its scenario and [commands](Self::command) alone: not on the backend, on
/// how the ticks are split between calls, on saving and loading, or on what is looked at along the
/// way. Let each call finish, since a future that is dropped half-way can leave a tick half-counted.
pub struct Simulation {
    scenario: Scenario,
    pub(crate) world: World,
    pub(crate) stepper: Stepper,
    /// Where it lives under the current rules.
    backend: Backend,
    /// The rules at tick 0, and now.
    first_edition: Edition,
    edition: Edition,
    elapsed: u64,
    /// The scenario's, until a command changes it.
    seed: u64,
    /// Of the scenario's named regions.
    stencils: Vec<Stencil>,
    parameters: Parameters,
    rates: ExactRates,
    climate: Climate,
    /// The origin of each organism's species, from its first inoculation on.
    founded: Vec<Option<Origin>>,
    totals: Totals,
    /// The totals at the last census, and at the one before.
    marks: [Totals; 2],
    /// The totals at the last [row](Self::next_row), and whether this world has given one.
    reported: (Totals, bool),
    /// The latest count, while the world stands as it did then.
    counted: Option<Statistics>,
    stop: Option<Stop>,
    /// The scenario's stop conditions that have been lifted.
    lifted: BTreeSet<usize>,
    /// What left a tick half done, after which the world cannot go on or be saved.
    failure: Option<Error>,
    tracer: Tracer,
    /// What the genealogy takes in while the next ticks run.
    untraced: Option<Collection>,
    /// The collection that the backend's tints are from, and what they highlight.
    tinted: Option<(u64, Highlight)>,
    /// What the pyramid shows, while the world stands as it did then.
    in_pyramid: Option<Lens>,
    journal: Journal,
    /// What is left of a recording that it follows.
    script: VecDeque<(u64, Entry)>,
}

impl Simulation {
    /// Sets the world up as it stands at tick 0.
    pub async fn new(scenario: &Scenario, backend: &Backend) -> Result<Self> {
        Self::start(scenario, backend, Edition::CURRENT).await
    }

    async fn start(scenario: &Scenario, backend: &Backend, edition: Edition) -> Result<Self> {
        let mut simulation = Self::empty(scenario, backend, edition).await?;
        simulation.send_maps().await?;
        simulation.arrive_at(0).await?;
        Ok(simulation)
    }

    async fn empty(scenario: &Scenario, backend: &Backend, edition: Edition) -> Result<Self> {
        let home = if edition.is_current() { backend } else { &Backend::Cpu };
        Ok(Self {
            stepper: Stepper::new(scenario, home, edition).await?,
            scenario: scenario.clone(),
            world: World::new(scenario.size, scenario.walled),
            backend: backend.clone(),
            first_edition: edition,
            edition,
            elapsed: 0,
            seed: scenario.seed,
            stencils: scenario.regions.iter().map(|(_, region)| scenario.stencil(region)).collect(),
            parameters: scenario.parameters.clone(),
            rates: ExactRates::new(&scenario.parameters),
            climate: Climate::new(scenario.size),
            founded: vec![None; RESERVED_SLOTS as usize],
            totals: Totals::default(),
            marks: Default::default(),
            reported: Default::default(),
            counted: None,
            stop: None,
            lifted: BTreeSet::new(),
            failure: None,
            tracer: Tracer::new(Genealogy::default()),
            untraced: None,
            tinted: None,
            in_pyramid: None,
            journal: Journal::default(),
            script: VecDeque::new(),
        })
    }

    async fn send_maps(&mut self) -> Result<()> {
        for map in Map::ALL {
            self.stepper.set_map(&self.climate, map).await?;
        }
        Ok(())
    }

    /// The scenario that it runs.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// Ticks done.
    pub fn tick(&self) -> u64 {
        self.elapsed
    }

    /// Where it lives. That is the CPU while it is under the rules of an earlier release.
    pub fn backend(&self) -> &Backend {
        if self.edition.is_current() { &self.backend } else { &Backend::Cpu }
    }

    /// Why it has stopped, if it has.
    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.as_ref()
    }

    /// The value that a parameter has now.
    pub fn parameter(&self, parameter: &Parameter) -> f64 {
        (parameter.field)(&mut self.parameters.clone()).number()
    }

    /// Its scenario's [cautions](Scenario::cautions), from where it stands now.
    pub fn cautions(&self) -> Vec<String> {
        self.scenario.cautions_from(self.elapsed + 1, &self.parameters)
    }

    /// Has a GPU run each pass over the world in this many parts, and wait after each, so that a
    /// window on the same device is served in between. It changes nothing but time.
    pub fn slice_work(&mut self, slices: u32) {
        if let Stepper::Gpu(gpu) = &mut self.stepper {
            gpu.slices = slices.max(1);
        }
    }

    /// Ticks from now to the next census.
    pub fn ticks_to_census(&self) -> u64 {
        self.scenario.census_interval - self.elapsed % self.scenario.census_interval
    }

    /// Advances by `ticks`, or until it [stops](Self::stopped).
    ///
    /// On a GPU the last few ticks may still be running when this resolves. Whatever is asked
    /// next waits for them.
    pub async fn step(&mut self, ticks: u64) -> Result<()> {
        let end = self.elapsed.saturating_add(ticks);
        while self.elapsed < end && self.stop.is_none() {
            self.prepare_to_run().await?;
            let ticks = self.elapsed..self.next_pause().min(end);
            let run: Vec<_> = ticks.map(|elapsed| self.tick_after(elapsed)).collect();
            let done = self.stepper.run(&run).await;
            self.failure = done.clone().err();
            self.arrive_at(self.elapsed + done? as u64).await?;
        }
        Ok(())
    }

    async fn prepare_to_run(&mut self) -> Result<()> {
        self.check_whole()?;
        if self.script.is_empty() {
            self.upgrade().await?;
        }
        if self.stepper.collection_due() {
            self.collect().await?;
        }
        Ok(())
    }

    fn check_whole(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The next tick at which the host has something to do.
    fn next_pause(&self) -> u64 {
        let next = self.elapsed + 1;
        let events = self.scenario.events.iter().filter_map(|event| event.next_from(next));
        let check = next.next_multiple_of(Journal::spacing(next));
        (events.chain(self.script.front().map(|&(tick, _)| tick)))
            .fold(check.min(self.elapsed + self.ticks_to_census().min(TICKS_A_RUN)), u64::min)
    }

    /// Advances by one tick unless it has stopped, and gives the time that each pass took.
    pub async fn step_timed(&mut self) -> Result<Vec<(Pass, Duration)>> {
        if self.stop.is_some() {
            return Ok(Vec::new());
        }
        self.prepare_to_run().await?;
        let times = self.run_passes(&Pass::TICK).await?;
        self.arrive_at(self.elapsed + 1).await?;
        Ok(Pass::TICK.into_iter().zip(times).collect())
    }

    pub(crate) async fn run_passes(&mut self, passes: &[Pass]) -> Result<Vec<Duration>> {
        let tick = self.tick_after(self.elapsed);
        let times = self.stepper.run_passes(&tick, passes).await;
        times.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn tick_after(&self, elapsed: u64) -> Context {
        let (world, dither) = (self.world, random::dither(self.seed, elapsed));
        let tick =
            Tick::after(elapsed, self.seed, &world, self.parameters.season_length.whole().into());
        let cx = Context {
            world,
            rates: self.rates.round(&dither),
            tick: Tick { map_dither: dither.maps, ..tick },
        };
        if self.edition.is_current() { cx } else { rules_1::context(cx, &self.parameters) }
    }

    /// What happens between ticks: the events that are due, any census, and then the records.
    pub(crate) async fn arrive_at(&mut self, tick: u64) -> Result<()> {
        let interval = self.scenario.census_interval;
        if self.untraced.as_ref().is_some_and(|found| tick >= found.tick + TICKS_BEFORE_TRACING) {
            self.trace().await?;
        }
        (self.elapsed, self.counted, self.in_pyramid) = (tick, None, None);
        self.run_events().await?;
        if tick.is_multiple_of(interval) {
            self.take_census().await?;
        }
        if tick.is_multiple_of(Journal::spacing(tick)) {
            let hash = self.hash().await?;
            self.journal.add_check(tick, hash);
        }
        self.follow_script().await
    }

    fn check_rectangle(&self, columns: &Range<u32>, rows: &Range<u32>) -> Result<()> {
        let size = self.world.size();
        if columns.end > size.width() || rows.end > size.height() {
            return Err(Error::input(format!(
                "columns {columns:?} and rows {rows:?} leave the {size} world"
            )));
        }
        Ok(())
    }

    /// Everything in a rectangle of the world, row by row. It copies whole rows and the species
    /// that live there to the host, so it is meant for small parts of large worlds.
    pub async fn sites(&mut self, columns: Range<u32>, rows: Range<u32>) -> Result<Vec<Site>> {
        let world = self.world;
        self.check_rectangle(&columns, &rows)?;
        if columns.is_empty() || rows.is_empty() {
            return Ok(Vec::new());
        }
        let indices = world.index_at([0, rows.start])..world.index_at([0, rows.end]);
        let excerpt = self.stepper.read_positions(indices).await?;
        let offsets = (0..rows.len() as u32)
            .flat_map(|y| columns.clone().map(move |x| world.index_at([x, y])));
        let slots = offsets.clone().map(|offset| excerpt.occupancy[offset].slot() as usize + 1);
        let (species, origins) = self.stepper.read_slots(0..slots.max().unwrap_or(0)).await?;
        Ok(offsets
            .map(|offset| {
                Site::unpack(excerpt.words(offset), |slot| (species[slot], origins[slot].id()))
            })
            .collect())
    }
}
