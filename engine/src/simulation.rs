//! The one API that every front end drives.

mod census;
mod commands;
mod drawing;
mod export;
mod hash;
mod histograms;
mod inspect;
mod patches;
mod picture;
mod replay;
mod snapshot;
mod specimens;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use gigaplate_runtime as runtime;

pub use self::census::Stop;
pub use self::drawing::{Detail, Drawing, Highlight, Layer, Placement};
pub use self::export::{Export, Rows};
pub use self::histograms::TraitHistogram;
pub use self::inspect::Inspection;
pub use self::patches::Patches;
pub use self::picture::Picture;
pub use self::snapshot::Snapshot;
pub use self::specimens::Specimen;
use crate::capacity::Room;
use crate::climate::Climate;
use crate::cpu::CpuStepper;
use crate::gpu::GpuStepper;
use crate::lineage::{Genealogy, Tracer};
use crate::lod::lens::Lens;
use crate::parameters::{Amount, Parameter, Parameters};
use crate::rates::Rates;
use crate::rules::stencil::Stencil;
use crate::rules::{Pass, Tick};
use crate::stepper::Stepper;
use crate::storage::{Entry, Journal};
use crate::world::World;
use crate::{Backend, Error, Result, Scenario, Site, Statistics, Totals};

/// The most ticks that the host prepares at once.
const TICKS_A_RUN: u64 = 256;
/// After a census a GPU is given this many ticks to be busy with, before its newcomers are fetched.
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
    elapsed: u64,
    /// The scenario's, until a command changes it.
    seed: u64,
    /// Of the scenario's named regions.
    stencils: Vec<Stencil>,
    parameters: Parameters,
    climate: Climate,
    /// Whether each organism's founding species holds its slot.
    founded: Vec<bool>,
    totals: Totals,
    /// The totals at the last census, and at the one before.
    marks: [Totals; 2],
    /// The latest count, while the world stands as it did then.
    counted: Option<Statistics>,
    stop: Option<Stop>,
    tracer: Tracer,
    /// A census and its heads by slot, which the genealogy takes in while the next ticks run.
    untraced: Option<(Statistics, Vec<u32>)>,
    /// The census that the backend's tints are from, and the clade that they highlight.
    tinted: Option<(u64, Option<String>)>,
    /// What the pyramid shows, while the world stands as it did then.
    in_pyramid: Option<Lens>,
    journal: Journal,
    /// What is left of a recording that it follows.
    script: VecDeque<(u64, Entry)>,
}

impl Simulation {
    /// Sets the world up as it stands at tick 0.
    pub async fn new(scenario: &Scenario, backend: &Backend) -> Result<Self> {
        let mut simulation = Self::empty(scenario, backend).await?;
        simulation.stepper.set_rates(&Rates::new(&simulation.parameters)).await?;
        simulation.stepper.set_climate(simulation.climate.texels()).await?;
        simulation.arrive_at(0).await?;
        Ok(simulation)
    }

    async fn empty(scenario: &Scenario, backend: &Backend) -> Result<Self> {
        let Scenario { size, walled, species_slots, .. } = *scenario;
        backend.room().check(size, species_slots)?;
        let world = World::new(size, walled, species_slots);
        let stepper = match backend {
            Backend::Cpu => {
                if cfg!(target_arch = "wasm32") {
                    Room::found_by_reserving(size, species_slots).check(size, species_slots)?;
                }
                Stepper::Cpu(Box::new(CpuStepper::new(world)))
            }
            Backend::Gpu(gpu) => match GpuStepper::new(gpu, world).await {
                Ok(stepper) => Stepper::Gpu(Box::new(stepper)),
                Err(error @ runtime::Error::OutOfMemory { in_use, .. }) => {
                    Room::found_by_failing(gpu, in_use).check(size, species_slots)?;
                    return Err(error.into());
                }
                Err(error) => return Err(error.into()),
            },
        };
        Ok(Self {
            scenario: scenario.clone(),
            world,
            stepper,
            elapsed: 0,
            seed: scenario.seed,
            stencils: scenario.regions.iter().map(|(_, region)| scenario.stencil(region)).collect(),
            parameters: scenario.parameters.clone(),
            climate: Climate::new(size),
            founded: vec![false; scenario.organisms.len()],
            totals: Totals::default(),
            marks: Default::default(),
            counted: None,
            stop: None,
            tracer: Tracer::new(Genealogy::new(world.slots)),
            untraced: None,
            tinted: None,
            in_pyramid: None,
            journal: Journal::default(),
            script: VecDeque::new(),
        })
    }

    /// The scenario that it runs.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// Ticks done.
    pub fn tick(&self) -> u64 {
        self.elapsed
    }

    /// Why it has stopped, if it has.
    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.as_ref()
    }

    /// The value that a parameter has now.
    pub fn parameter(&self, parameter: &Parameter) -> f64 {
        (parameter.field)(&mut self.parameters.clone()).0 as f64 / Amount::ONE.0 as f64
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
            let pause = self.next_pause().min(end);
            let run: Vec<_> =
                (self.elapsed..pause).map(|elapsed| self.tick_after(elapsed)).collect();
            self.stepper.run(&run).await?;
            self.arrive_at(pause).await?;
        }
        Ok(())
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
        let times = self.run_passes(&Pass::TICK).await?;
        self.arrive_at(self.elapsed + 1).await?;
        Ok(Pass::TICK.into_iter().zip(times).collect())
    }

    pub(crate) async fn run_passes(&mut self, passes: &[Pass]) -> Result<Vec<Duration>> {
        let tick = self.tick_after(self.elapsed);
        self.stepper.run_passes(&tick, passes).await
    }

    fn tick_after(&self, elapsed: u64) -> Tick {
        Tick::after(elapsed, self.seed, &self.world, self.parameters.season_length.whole().into())
    }

    /// What happens between ticks: the events that are due, any census, and then the records.
    pub(crate) async fn arrive_at(&mut self, tick: u64) -> Result<()> {
        let interval = self.scenario.census_interval;
        if !(1..TICKS_BEFORE_TRACING).contains(&(tick % interval)) {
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
        let (species, _) = self.stepper.read_slots(0..slots.max().unwrap_or(0)).await?;
        Ok(offsets
            .map(|offset| Site::unpack(excerpt.words(offset), |slot| species[slot]))
            .collect())
    }
}
