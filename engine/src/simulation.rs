//! The one API that every front end drives.

mod census;
mod commands;
mod export;

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use gigaplate_runtime as runtime;

pub use self::census::Stop;
pub use self::export::{Export, Rows};
use crate::capacity::Room;
use crate::climate::Climate;

use crate::cpu::CpuStepper;
use crate::gpu::GpuStepper;
use crate::parameters::Parameters;
use crate::rates::Rates;
use crate::rules::random::fold;
use crate::rules::stencil::Stencil;
use crate::rules::tally::{HASH_HIGH, HASH_LOW, Tallies};
use crate::rules::{Pass, Tick};
use crate::stepper::Stepper;
use crate::world::World;
use crate::{Backend, Error, Result, Scenario, Site, Size, Statistics, View, lod};

/// The most ticks that the host prepares at once.
const TICKS_A_RUN: u64 = 256;

/// A running world.
///
/// Its history depends on its scenario alone: not on the backend, on how the ticks are split
/// between calls, or on what is looked at along the way. Let each call finish, since a future
/// that is dropped half-way can leave a tick half-counted.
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
    totals: Tallies,
    census: Option<Statistics>,
    stop: Option<Stop>,
}

/// A hash of the whole state. It prints as 16 hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateHash(pub(crate) u64);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The whole world as an image.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub size: Size,
    /// Positions along the side of one pixel.
    pub block: u32,
    /// Red, green, blue and alpha for each pixel, row by row.
    pub rgba: Vec<u8>,
}

impl Simulation {
    /// Sets the world up as it stands at tick 0.
    pub async fn new(scenario: &Scenario, backend: &Backend) -> Result<Self> {
        let Scenario { size, walled, species_slots, .. } = *scenario;
        Room::on(backend).check(size, species_slots)?;
        let world = World::new(size, walled, species_slots);
        let stepper = match backend {
            Backend::Cpu => Stepper::Cpu(Box::new(CpuStepper::new(world))),
            Backend::Gpu(gpu) => match GpuStepper::new(gpu, world).await {
                Ok(stepper) => Stepper::Gpu(Box::new(stepper)),
                Err(error @ runtime::Error::OutOfMemory { in_use, .. }) => {
                    Room::found_by_failing(gpu, in_use).check(size, species_slots)?;
                    return Err(error.into());
                }
                Err(error) => return Err(error.into()),
            },
        };
        let mut simulation = Self {
            scenario: scenario.clone(),
            world,
            stepper,
            elapsed: 0,
            seed: scenario.seed,
            stencils: scenario.regions.iter().map(|(_, region)| scenario.stencil(region)).collect(),
            parameters: scenario.parameters.clone(),
            climate: Climate::new(size),
            founded: vec![false; scenario.organisms.len()],
            totals: Tallies::default(),
            census: None,
            stop: None,
        };
        simulation.stepper.set_rates(&Rates::new(&simulation.parameters)).await?;
        simulation.stepper.set_climate(&simulation.climate.texels).await?;
        simulation.run_events().await?;
        Ok(simulation)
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

    /// What the latest census found.
    pub fn last_census(&self) -> Option<&Statistics> {
        self.census.as_ref()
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
            let events =
                self.scenario.events.iter().filter_map(|event| event.next_from(self.elapsed + 1));
            let pause = events
                .fold(end.min(self.elapsed + self.ticks_to_census().min(TICKS_A_RUN)), u64::min);
            let run: Vec<_> =
                (self.elapsed..pause).map(|elapsed| self.tick_after(elapsed)).collect();
            self.stepper.run(&run).await?;
            self.arrive_at(pause).await?;
        }
        Ok(())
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

    /// What happens between ticks: the events that are due, and then any census.
    pub(crate) async fn arrive_at(&mut self, tick: u64) -> Result<()> {
        self.elapsed = tick;
        self.run_events().await?;
        if tick.is_multiple_of(self.scenario.census_interval) {
            self.take_census().await?;
        }
        Ok(())
    }

    /// Hashes the tick, every position, the species table and the maps, where they live.
    pub async fn hash(&mut self) -> Result<StateHash> {
        self.stepper.hash().await?;
        let tallies = self.stepper.take_tallies().await?;
        self.totals = self.totals.plus(tallies);
        let [low, high] = [HASH_LOW, HASH_HIGH].map(|half| u64::from(tallies.get(half) as u32));
        let parts =
            [self.elapsed, self.world.width.into(), self.world.height.into(), high << 32 | low];
        Ok(StateHash(self.climate.fold_into(parts.into_iter().fold(0, fold))))
    }

    /// Draws the whole world, at the finest power of two that keeps both sides within `max_side`
    /// pixels. That is taken as at least 64 and at most 4,096.
    pub async fn picture(&mut self, view: View, max_side: u32) -> Result<Picture> {
        let level = lod::level_within(self.world.size(), max_side.clamp(64, 4096));
        let pixels = self.stepper.picture(level, view).await?;
        Ok(Picture {
            size: self.world.size().in_blocks(level.block),
            block: level.block,
            rgba: pixels.into_iter().flat_map(u32::to_le_bytes).collect(),
        })
    }

    /// Everything in a rectangle of the world, row by row. It copies whole rows and the species
    /// that live there to the host, so it is meant for small parts of large worlds.
    pub async fn sites(&mut self, columns: Range<u32>, rows: Range<u32>) -> Result<Vec<Site>> {
        let world = self.world;
        if columns.end > world.width || rows.end > world.height {
            let size = world.size();
            return Err(Error::input(format!(
                "columns {columns:?} and rows {rows:?} leave the {size} world"
            )));
        }
        if columns.is_empty() || rows.is_empty() {
            return Ok(Vec::new());
        }
        let indices = world.index_at([0, rows.start])..world.index_at([0, rows.end]);
        let excerpt = self.stepper.read_positions(indices).await?;
        let offsets = (0..rows.len() as u32)
            .flat_map(|y| columns.clone().map(move |x| world.index_at([x, y])));
        let slots = offsets.clone().map(|offset| excerpt.occupancy[offset].slot() as usize + 1);
        let (species, _) = self.stepper.read_slots(0..slots.max().unwrap_or(0)).await?;
        Ok(offsets.map(|offset| Site::unpack(excerpt.words(offset), &species)).collect())
    }
}
