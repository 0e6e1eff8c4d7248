//! The backend that keeps the world in memory and runs the Rust twins on all cores.
//!
//! Threads take bands of rows. Within a row, what every cell does runs as branch-free loops that
//! the compiler vectorises, and what few cells do runs one at a time afterwards.

mod apply;
mod commands;
mod ground;
mod intent;
mod picture;
mod resolve;
mod rows;
mod survey;

use std::ops::Range;
use std::time::Duration;

use fearless_simd::Level as SimdLevel;
use rayon::prelude::*;
use web_time::Instant;

use crate::layout::{MAX_SLOTS, Newcomer, Origin, Physiology, Species, Weather};
use crate::lod::Node;
use crate::planes::{Planes, Scratch};
use crate::rates::Rates;
use crate::rules::heredity::bidder;
use crate::rules::speciate::mutate;
use crate::rules::stencil::Stencil;
use crate::rules::tally::{SILENT_MUTANTS, SPECIATIONS, Tallies};
use crate::rules::weather::blend;
use crate::rules::{Context, Pass, Tick};
use crate::world::World;

pub(crate) struct CpuStepper {
    cx: Context,
    simd: SimdLevel,
    planes: Planes,
    intents: Vec<u8>,
    amounts: Vec<u8>,
    claims: Vec<u8>,
    species: Vec<Species>,
    origins: Vec<Origin>,
    /// That word of each species again, packed so that it stays in the cache.
    physiologies: Vec<Physiology>,
    /// This tick's slots and bids, from apply to speciate.
    bids: Vec<(u32, u32)>,
    newcomers: Vec<Newcomer>,
    climate: Vec<[u32; 2]>,
    /// The climate blended for one point of the year, and which point that is.
    weather: (Vec<Weather>, Option<u32>),
    stencil: Stencil,
    tallies: Tallies,
    tints: Vec<u32>,
    /// Empty until it is first drawn from.
    pyramid: Vec<Node>,
}

impl CpuStepper {
    pub fn new(world: World) -> Self {
        let (area, slots) = (world.padded_area as usize, world.slots as usize);
        Self {
            cx: Context { world, rates: Rates::default(), tick: Tick::default() },
            simd: SimdLevel::new(),
            planes: Planes::new(area),
            intents: vec![0; area],
            amounts: vec![0; area],
            claims: vec![0; area],
            species: bytemuck::zeroed_vec(slots),
            origins: bytemuck::zeroed_vec(slots),
            physiologies: bytemuck::zeroed_vec(MAX_SLOTS as usize),
            bids: Vec::new(),
            newcomers: Vec::new(),
            climate: Vec::new(),
            weather: (Vec::new(), None),
            stencil: Stencil::default(),
            tallies: Tallies::default(),
            tints: vec![0; slots],
            pyramid: Vec::new(),
        }
    }

    pub fn set_rates(&mut self, rates: &Rates) {
        self.cx.rates = *rates;
    }

    pub fn set_climate(&mut self, texels: &[[u32; 2]]) {
        self.climate = texels.to_vec();
        self.weather.1 = None;
    }

    pub fn write_slots(&mut self, first: usize, species: &[Species], origins: &[Origin]) {
        for (slot, (species, origin)) in (first..).zip(species.iter().zip(origins)) {
            (self.species[slot], self.origins[slot]) = (*species, *origin);
            self.physiologies[slot] = Physiology(species.physiology);
        }
    }

    pub fn write_positions(&mut self, start: usize, excerpt: &Planes) {
        self.planes.overwrite(start, excerpt);
    }

    pub fn set_stencil(&mut self, stencil: &Stencil) {
        self.stencil.clone_from(stencil);
    }

    pub fn run(&mut self, ticks: &[Tick]) {
        // Inside the pool, each pass starts without waking it from outside.
        rayon::scope(|_| {
            for tick in ticks {
                Pass::TICK.into_iter().for_each(|pass| self.run_pass(tick, pass));
            }
        });
    }

    pub fn run_passes(&mut self, tick: &Tick, passes: &[Pass]) -> Vec<Duration> {
        let time = |&pass: &Pass| {
            let start = Instant::now();
            self.run_pass(tick, pass);
            start.elapsed()
        };
        passes.iter().map(time).collect()
    }

    fn run_pass(&mut self, tick: &Tick, pass: Pass) {
        self.cx.tick = *tick;
        if self.weather.1.replace(tick.winter) != Some(tick.winter) {
            let texels = self.climate.par_iter().with_min_len(1 << 14);
            texels.map(|&texel| blend(texel, tick.winter)).collect_into_vec(&mut self.weather.0);
        }
        let tallied = match pass {
            Pass::Intent => return self.intent(),
            Pass::Resolve => self.resolve().plus(self.turn_ground()),
            Pass::Apply => self.apply(),
            Pass::Speciate => return self.speciate(),
        };
        self.tallies = self.tallies.plus(tallied);
    }

    fn speciate(&mut self) {
        let Context { world, tick, .. } = &self.cx;
        self.bids.sort_unstable();
        for rivals in self.bids.chunk_by(|a, b| a.0 == b.0) {
            let (slot, highest @ 1..) = rivals[rivals.len() - 1] else { continue };
            let position = bidder(&self.cx, highest);
            let index = world.index_at([position % world.width, position / world.width]);
            let mutant = &mut self.planes.occupancy[index];
            let parent = mutant.slot();
            let Some(species) = mutate(&self.cx, &self.species[parent as usize], position) else {
                self.tallies.count(SILENT_MUTANTS, 1);
                continue;
            };
            self.species[slot as usize] = species;
            self.physiologies[slot as usize] = Physiology(species.physiology);
            self.origins[slot as usize] =
                Origin { born_low: tick.number_low, born_high: tick.number_high, parent, position };
            *mutant = mutant.with_slot(slot);
            self.tallies.count(SPECIATIONS, 1);
        }
        self.bids.clear();
    }

    pub fn take_tallies(&mut self) -> Tallies {
        std::mem::take(&mut self.tallies)
    }

    pub fn take_newcomers(&mut self) -> Vec<Newcomer> {
        std::mem::take(&mut self.newcomers)
    }

    pub fn read_stretches(&self, stretches: &[Range<usize>]) -> Planes {
        self.planes.excerpt(stretches)
    }

    pub fn read_scratch(&self, indices: Range<usize>) -> Scratch {
        Scratch {
            intents: self.intents[indices.clone()].to_vec(),
            amounts: self.amounts[indices.clone()].to_vec(),
            claims: self.claims[indices].to_vec(),
        }
    }

    pub fn read_slots(&self, slots: Range<usize>) -> (Vec<Species>, Vec<Origin>) {
        (self.species[slots.clone()].to_vec(), self.origins[slots].to_vec())
    }
}
