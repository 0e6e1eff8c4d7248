//! A running world, and the order of a tick.
//!
//! [`Simulation::step`] repeats these steps, which this file has in the same order:
//!
//! 1. `prepare_to_run`: make room in the species table, and count generations.
//! 2. `ticks`: gather what decides the tick's random key, rates and season.
//! 3. The backend runs the model's steps: the passes of `Pass::TICK`, and the scenario's own rules.
//! 4. `finish_tick`: the scenario's events, the census, the journal's hash, and replayed commands.
//!
//! Most ticks have nothing to do in steps 1 and 4, so the backend gets them in batches.

mod accessors;
mod adjusted;
mod auto_backend;
mod bodies;
mod census;
mod commands;
mod declared;
mod drawing;
pub(crate) mod edit_counts;
mod export;
mod genotypes;
mod hash;
mod histograms;
mod inspect;
pub(crate) mod journal;
pub mod parity;
mod passes;
mod patches;
mod picture;
mod portraits;
#[cfg(test)]
mod random_models;
mod replay;
pub(crate) mod replicates;
#[cfg(not(target_arch = "wasm32"))]
mod self_test;
mod set_plane;
mod sites;
mod species;
mod specimens;
pub(crate) mod state;
#[cfg(test)]
mod tests;
mod transfer;
mod upgrade;
mod view_kernels;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

pub use self::bodies::{Body, BodyCell};
pub use self::census::Stop;
pub use self::drawing::{Detail, Drawing, Highlight, Layer, PaintedDisc, Placement};
use self::edit_counts::{CountsBeforeEdits, GENERATION_SPAN};
pub use self::export::{Export, Rows};
pub use self::histograms::TraitHistogram;
pub use self::inspect::{Inspection, Reading};
use self::journal::{Entry, Journal};
pub use self::patches::Patches;
pub use self::picture::Picture;
pub use self::portraits::{Form, Portrait};
use self::replicates::SharedSetUp;
pub use self::specimens::Specimen;
use crate::backend::Backend;
use crate::backend::stepper::Stepper;
use crate::common::error::{Error, Result};
use crate::lineage::{Collection, LineageTracker, LineageWorker, ModesTracker};
use crate::model::declared::Model;
use crate::model::declared::kernel::Kernel;
use crate::model::layout::{Origin, RESERVED_SLOTS};
use crate::model::maps::{Map, Maps};
use crate::model::parameters::Parameters;
use crate::model::rates::ExactRates;
use crate::model::rules::environment::winter_weight;
use crate::model::rules::random::DitherSequence;
use crate::model::rules::{Context, Ticks};
use crate::model::rules_1::{self, RulesVersion};
use crate::model::world::World;
use crate::pictures::colouring::Colouring;
use crate::scenario::Scenario;
use crate::statistics::bins::{counting_kernels, state_bins};
use crate::statistics::generations::Generations;
use crate::statistics::{Statistics, Totals};

/// The most ticks that the backend is given at once.
const MAX_BATCH_TICKS: u64 = 256;
/// New species are read back this many ticks after a collection, so that a GPU has work meanwhile.
const LINEAGE_DELAY_TICKS: u64 = 12;

/// A running world.
///
/// Its history depends on its scenario and [commands](Self::command) alone: not on the backend, on
/// how the ticks are split between calls, on saving and loading, or on what is looked at along the
/// way. Let each call finish, since a future that is dropped half-way can leave a tick half-counted.
pub struct Simulation {
    pub(crate) scenario: Scenario,
    pub(crate) world: World,
    pub(crate) stepper: Stepper,
    /// The backend that was asked for. Under earlier rules the CPU is used instead.
    backend: Backend,
    /// The rules at tick 0.
    first_rules_version: RulesVersion,
    /// The rules at this tick.
    pub(crate) rules_version: RulesVersion,
    /// Ticks done.
    elapsed: u64,
    /// The scenario's seed, until a command changes it.
    seed: u64,
    set_up: Arc<SharedSetUp>,
    parameters: Parameters,
    rates: Arc<ExactRates>,
    /// Compiled with the values that the world has now.
    model: Arc<Model>,
    /// They count the states of fields and variables.
    state_kernels: Arc<[Kernel]>,
    maps: Maps,
    /// The origin of each organism's species, from its first inoculation on.
    founder_origins: Vec<Option<Origin>>,
    totals: Totals,
    // The large fields are boxed, since each future that makes a simulation holds several copies.
    /// The totals at the last census, and at the one before.
    census_totals: Box<[Totals; 2]>,
    /// The totals at the last [row](Self::next_row).
    pub(crate) row_totals: Box<Totals>,
    /// Whether a row has been asked for since the world was started or loaded.
    row_was_requested: bool,
    /// As of the start of the present span.
    generations: Box<Generations>,
    pub(crate) counts_before_edits: Box<CountsBeforeEdits>,
    /// The last statistics, until the world changes.
    cached_statistics: Option<Box<Statistics>>,
    stop: Option<Stop>,
    /// The indices of the scenario's stop conditions that a command has lifted.
    lifted_stops: BTreeSet<usize>,
    /// The error that left a tick half done. After one the world cannot continue or be saved.
    failure: Option<Error>,
    pub(crate) lineage_worker: LineageWorker,
    modes: Option<Box<ModesTracker>>,
    /// The last collection, until it is handed to the lineage.
    pending_collection: Option<Box<Collection>>,
    /// The tick of the collection that the backend's clade colours are from, and their highlight.
    cached_clade_colours: Option<(u64, Highlight)>,
    /// What the picture pyramid shows, until the world changes.
    cached_pyramid: Option<Colouring>,
    view_kernels: view_kernels::ViewKernels,
    journal: Journal,
    /// The entries still to come of a recording that it follows.
    replay_queue: VecDeque<(u64, Entry)>,
}

impl Simulation {
    /// Sets the world up at tick 0.
    pub async fn new(scenario: &Scenario, backend: &Backend) -> Result<Self> {
        Self::start(scenario, backend, RulesVersion::CURRENT).await
    }

    /// Like [`Self::new`], under any version of the rules.
    pub(crate) async fn start(
        scenario: &Scenario,
        backend: &Backend,
        rules_version: RulesVersion,
    ) -> Result<Self> {
        Self::start_sharing(scenario, backend, rules_version, SharedSetUp::none()).await
    }

    /// Like [`Self::start`], for one of several replicates.
    pub(crate) async fn start_sharing(
        scenario: &Scenario,
        backend: &Backend,
        rules_version: RulesVersion,
        set_up: Arc<SharedSetUp>,
    ) -> Result<Self> {
        let mut simulation = Self::empty(scenario, backend, rules_version, set_up).await?;
        simulation.send_maps().await?;
        simulation.start_fields().await?;
        simulation.finish_tick(0).await?;
        Ok(simulation)
    }

    /// A world with no cells, in which no event has run.
    pub(crate) async fn empty(
        scenario: &Scenario,
        backend: &Backend,
        rules_version: RulesVersion,
        set_up: Arc<SharedSetUp>,
    ) -> Result<Self> {
        let in_use = if rules_version.is_current() { backend } else { &Backend::Cpu };
        let plan = set_up.plan(scenario, in_use, rules_version)?;
        let mut stepper = Stepper::new(scenario.world(), &plan, in_use, rules_version).await?;
        let model = set_up.model(scenario, scenario.first_values(), stepper.has_hidden_walls())?;
        stepper.set_model(&model);
        stepper.set_regions(&set_up.regions(scenario)).await?;
        Ok(Self {
            stepper,
            model,
            state_kernels: counting_kernels(&state_bins(&scenario.declarations)).into(),
            scenario: scenario.clone(),
            world: scenario.world(),
            backend: backend.clone(),
            first_rules_version: rules_version,
            rules_version,
            elapsed: 0,
            seed: scenario.seed,
            parameters: scenario.parameters.clone(),
            rates: set_up.rates(&scenario.parameters),
            set_up,
            maps: Maps::new(scenario.size),
            founder_origins: vec![None; RESERVED_SLOTS as usize],
            totals: Totals::default(),
            census_totals: Default::default(),
            row_totals: Box::default(),
            row_was_requested: false,
            generations: Box::default(),
            counts_before_edits: Box::default(),
            cached_statistics: None,
            stop: None,
            lifted_stops: BTreeSet::new(),
            failure: None,
            lineage_worker: LineageWorker::new(LineageTracker::default()),
            modes: None,
            pending_collection: None,
            cached_clade_colours: None,
            cached_pyramid: None,
            view_kernels: Default::default(),
            journal: Journal::default(),
            replay_queue: VecDeque::new(),
        })
    }

    async fn send_maps(&mut self) -> Result<()> {
        for map in Map::ALL {
            self.stepper.set_map(&self.maps, map).await?;
        }
        Ok(())
    }

    /// Advances by `ticks`, or until it [stops](Self::stopped).
    ///
    /// On a GPU the last few ticks may still be running when this resolves. Whatever is asked
    /// next waits for them.
    pub async fn step(&mut self, ticks: u64) -> Result<()> {
        let end = self.elapsed.saturating_add(ticks);
        while self.elapsed < end && self.stop.is_none() {
            self.prepare_to_run().await?;
            let result = self.run_ticks_until(self.batch_end().min(end)).await;
            let ticks_run = self.remember_failure(result)?;
            self.finish_tick(self.elapsed + ticks_run as u64).await?;
        }
        Ok(())
    }

    async fn prepare_to_run(&mut self) -> Result<()> {
        self.check_no_failure()?;
        // Earlier rules apply only for as long as a recording is followed.
        if self.replay_queue.is_empty() {
            self.upgrade().await?;
        }
        if self.stepper.collection_due() {
            self.collect().await?;
        }
        self.start_generation_span_if_due().await
    }

    /// The next tick at which [`Self::finish_tick`] has something to do, within one batch's length.
    fn batch_end(&self) -> u64 {
        let next = self.elapsed + 1;
        let events = self.scenario.events.iter().filter_map(|event| event.next_from(next));
        let census = self.elapsed + self.ticks_to_census();
        let hash = next.next_multiple_of(Journal::hash_interval(next));
        let replayed = self.replay_queue.front().map(|&(tick, _)| tick);
        let span = next.next_multiple_of(GENERATION_SPAN);
        events
            .chain([census, hash, span])
            .chain(replayed)
            .fold(self.elapsed + MAX_BATCH_TICKS, u64::min)
    }

    /// Has the backend run ticks, and returns how many it ran. Those are fewer if its species table
    /// needs a collection first.
    async fn run_ticks_until(&mut self, end: u64) -> Result<usize> {
        let ticks = self.ticks(self.elapsed..end);
        self.stepper.run(&ticks).await
    }

    /// The inputs of the ticks that follow these numbers of finished ones.
    fn ticks(&self, elapsed: Range<u64>) -> Ticks {
        let (rates, dither) = match self.rules_version.is_current() {
            true => (self.rates.clone(), Some(DitherSequence::new(self.seed))),
            false => (rules_1::rates(&self.parameters).into(), None),
        };
        Ticks {
            elapsed: elapsed.start,
            count: (elapsed.end - elapsed.start) as usize,
            seed: self.seed,
            season_length: self.parameters.season_length.whole().into(),
            rates,
            dither,
            world: self.world,
        }
    }

    /// The inputs of the tick that follows `elapsed` finished ones.
    fn tick_context(&self, elapsed: u64) -> Context {
        self.ticks(elapsed..elapsed + 1).context(0)
    }

    /// The weight of the maps' winter values in the next tick.
    fn winter(&self) -> u32 {
        winter_weight(self.elapsed, self.parameters.season_length.whole().into())
    }

    /// The host's part of a tick, once the backend has run its passes. Tick 0 has only this part.
    async fn finish_tick(&mut self, tick: u64) -> Result<()> {
        let is_due = |collection: &Collection| tick >= collection.tick + LINEAGE_DELAY_TICKS;
        if self.pending_collection.as_deref().is_some_and(is_due) {
            self.submit_collection().await?;
        }
        (self.elapsed, self.cached_statistics, self.cached_pyramid) = (tick, None, None);
        self.count_before_events().await?;
        self.run_events().await?;
        if tick.is_multiple_of(self.scenario.census_interval) {
            self.take_census().await?;
        }
        if tick.is_multiple_of(Journal::hash_interval(tick)) {
            let hash = self.hash().await?;
            self.journal.add_hash(tick, hash);
        }
        self.replay_due_entries().await
    }

    /// Keeps the error of a tick that was left half done, so that later calls fail with it too.
    fn remember_failure<T>(&mut self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn check_no_failure(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}
