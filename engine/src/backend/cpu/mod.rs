//! The CPU backend. It keeps the world in memory, and runs the Rust version of the rules on all
//! cores.
//!
//! Threads take bands of rows. Within a row, what every cell does runs as branch-free loops that
//! the compiler vectorises, and what few cells do is queued and runs afterwards.

mod adjusted;
mod aim;
mod apply;
mod arrive;
mod bytecode;
mod choose;
mod commands;
mod contacts;
mod environment;
mod everywhere;
mod exchange;
mod ground;
mod intent;
mod interpreter;
mod lines;
mod live;
mod picture;
mod queue;
mod resolve;
mod rows;
pub mod rules_1;
mod setting;
mod survey;
mod table;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use fearless_simd::Level as SimdLevel;
use web_time::Instant;

use self::bytecode::{Access, Bytecode};
pub(crate) use self::commands::stir_rows;
use self::everywhere::Selection;
use self::interpreter::Findings;
use self::lines::Lines;
use self::rows::band_length;
pub(crate) use self::table::Table;
use crate::backend::schedule::Schedule;
use crate::backend::slots;
use crate::common::error::Result;
use crate::model::declared::kernel::{Plane, Step};
use crate::model::declared::plane_layout::{AdjustedPlanes, PlaneLayout};
use crate::model::layout::{NewSpecies, Origin, RESERVED_SLOTS, Species, UNLISTED};
use crate::model::maps::{Map, Maps};
use crate::model::planes::{Planes, Scratch};
use crate::model::rules::founding::founded_species;
use crate::model::rules::speciate::{mutate, origin};
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::{
    DECLARED_TALLIES, MUTANTS, SILENT_MUTANTS, SPECIATIONS, TALLIES, Tallies,
};
use crate::model::rules::{Context, Pass, Ticks};
use crate::model::rules_1::RulesVersion;
use crate::model::world::World;
use crate::pictures::Node;

pub(crate) struct CpuStepper {
    pub cx: Context,
    pub rules_version: RulesVersion,
    pub simd: SimdLevel,
    lines: Lines,
    /// The positions in a band at the last intent pass. The later passes keep to it.
    band_length: usize,
    /// Whether each band had a cell at the last intent pass.
    has_cells: Vec<bool>,
    pub planes: Planes,
    adjusted: AdjustedPlanes,
    /// Planes for kernels that cannot store in place.
    spares: Vec<Vec<u32>>,
    pub schedule: Schedule,
    /// The bytecode of each kernel of each step.
    bytecode: Arc<[Vec<Bytecode>]>,
    intents: Vec<u8>,
    amounts: Vec<u8>,
    claims: Vec<u8>,
    pub table: Table,
    /// The birthplaces of this tick's mutants, which apply lists for speciate, and later in the
    /// tick the positions of founders.
    mutants: Vec<u32>,
    new_species: Vec<NewSpecies>,
    /// Slots that the next survey counts a cell more in.
    kept: Vec<u32>,
    maps: Maps,
    stencil: Stencil,
    regions: Arc<[Stencil]>,
    tallies: Tallies,
    declared_tallies: Vec<u64>,
    clade_colours: Vec<u32>,
    /// Empty until the first picture that needs it.
    pyramid: Vec<Node>,
}

impl CpuStepper {
    pub fn new(world: World, layout: PlaneLayout, slots: u32, rules_version: RulesVersion) -> Self {
        let area = world.padded_area as usize;
        Self {
            cx: Context { world, ..Context::default() },
            rules_version,
            simd: SimdLevel::new(),
            lines: Lines::new(world),
            band_length: area,
            has_cells: vec![true],
            planes: Planes::new(area, layout),
            adjusted: layout.adjusted,
            spares: Vec::new(),
            schedule: Schedule::default(),
            bytecode: Arc::default(),
            intents: vec![0; area],
            amounts: vec![0; area],
            claims: vec![0; area],
            table: Table::new(slots),
            mutants: Vec::new(),
            new_species: Vec::new(),
            kept: Vec::new(),
            maps: Maps::new(world.size()),
            stencil: Stencil::default(),
            regions: Arc::default(),
            tallies: Tallies::default(),
            declared_tallies: vec![0; DECLARED_TALLIES as usize],
            clade_colours: Vec::new(),
            pyramid: Vec::new(),
        }
    }

    pub fn set_schedule(&mut self, schedule: Schedule) {
        let compile = |step: &Step| {
            let gathers = matches!(step, Step::Contacts { .. });
            let access = if gathers { Access::Gathered } else { Access::InPlace };
            step.kernels().iter().map(|kernel| Bytecode::new(kernel, access)).collect()
        };
        self.bytecode = schedule.steps().iter().map(compile).collect();
        self.schedule = schedule;
    }

    pub fn set_map(&mut self, maps: &Maps, map: Map) {
        self.maps.0[map as usize] = maps.0[map as usize].clone();
    }

    pub fn set_founder(&mut self, species: &Species, origin: &Origin) {
        self.table.put(species.founder, *species, *origin);
    }

    pub fn set_table(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        self.table.used.check_capacity(species.len() as u32 - RESERVED_SLOTS)?;
        self.table.replace(species, origins);
        Ok(())
    }

    pub fn add_species(&mut self, entries: &[(Species, Origin)]) -> Result<Vec<u32>> {
        self.table.used.check_capacity(entries.len() as u32)?;
        let add = |&(species, origin): &(Species, Origin)| {
            self.table.take_slot().inspect(|&slot| self.table.put(slot, species, origin))
        };
        entries.iter().map(add).collect()
    }

    pub fn read_entries(&self, slots: &[u32]) -> Vec<(Species, Origin)> {
        let Table { species, origins, .. } = &self.table;
        slots.iter().map(|&slot| (species[slot as usize], origins[slot as usize])).collect()
    }

    pub fn keep_species(&mut self, slots: &[u32]) {
        self.kept = slots.to_vec();
    }

    pub fn list_newborn(&self, ticks: RangeInclusive<u64>, outside: Range<u32>) -> Vec<u32> {
        let is_wanted = |&slot: &u32| {
            let origin = &self.table.origins[slot as usize];
            ticks.contains(&origin.born())
                && !outside.contains(&(origin.position / self.cx.world.width))
                && self.table.species[slot as usize].taken == UNLISTED
        };
        (RESERVED_SLOTS..self.slots() as u32).filter(is_wanted).collect()
    }

    pub fn list_slots(&self, indices: Range<usize>) -> Vec<u32> {
        let cells = &self.planes.occupancy[indices];
        slots::distinct(cells.len(), |offset| cells[offset].slot())
    }

    pub fn renumber(&mut self, indices: Range<usize>, slots: [&[u32]; 2]) {
        slots::renumber(&mut self.planes.occupancy[indices], slots, |cell, _| cell.slot());
    }

    pub fn write_positions(&mut self, start: usize, excerpt: &Planes) {
        self.planes.overwrite(start, excerpt);
    }

    pub fn set_stencil(&mut self, stencil: &Stencil) {
        self.stencil.clone_from(stencil);
    }

    pub fn set_regions(&mut self, stencils: &Arc<[Stencil]>) {
        self.regions = stencils.clone();
    }

    pub fn select_region(&mut self, nth: usize) {
        self.stencil.clone_from(&self.regions[nth]);
    }

    pub fn slots(&self) -> usize {
        self.table.species.len()
    }

    pub fn collection_due(&self) -> bool {
        self.rules_version.is_current() && self.table.used.collection_due(&self.cx.world)
    }

    pub fn run(&mut self, ticks: &Ticks) -> Result<usize> {
        let is_one_band = band_length(&self.cx.world) >= self.intents.len();
        let (schedule, bytecode) = (self.schedule.clone(), self.bytecode.clone());
        let mut run_all = || {
            for done in 1..=ticks.count {
                self.cx = ticks.context(done - 1);
                for (nth, step) in schedule.steps().iter().enumerate() {
                    self.run_step(step, bytecode.get(nth))?;
                }
                if self.collection_due() {
                    return Ok(done);
                }
            }
            Ok(ticks.count)
        };
        // Running inside the thread pool saves waking it for each pass.
        if is_one_band { run_all() } else { rayon::scope(|_| run_all()) }
    }

    pub fn run_steps(&mut self, cx: &Context, steps: Range<usize>) -> Result<Vec<Duration>> {
        self.cx = *cx;
        let (schedule, bytecode) = (self.schedule.clone(), self.bytecode.clone());
        let time = |nth: usize| {
            let start = Instant::now();
            self.run_step(&schedule.steps()[nth], bytecode.get(nth)).map(|()| start.elapsed())
        };
        steps.map(time).collect()
    }

    fn run_step(&mut self, step: &Step, bytecode: Option<&Vec<Bytecode>>) -> Result<()> {
        let bytecode = bytecode.map_or(&[][..], Vec::as_slice);
        match step {
            Step::Standard(pass) => self.run_pass(*pass)?,
            Step::Everywhere(_, kernel) => {
                self.run_everywhere(kernel, &bytecode[0], Selection::All)
            }
            Step::Contacts { claims, kernels } => self.run_contacts(*claims, kernels, bytecode),
            Step::FoundSpecies => self.found_species()?,
        }
        Ok(())
    }

    fn run_pass(&mut self, pass: Pass) -> Result<()> {
        match pass {
            Pass::Intent => self.intent(),
            Pass::Resolve => {
                self.resolve();
                self.update_ground();
            }
            Pass::Apply => self.apply(),
            Pass::Speciate => self.speciate()?,
        }
        Ok(())
    }

    fn speciate(&mut self) -> Result<()> {
        let Self { cx, rules_version, planes, table, mutants, tallies, .. } = self;
        for (position, fixed_slot) in
            rules_version.assign_slots(cx, &table.species, std::mem::take(mutants))
        {
            let at = cx.world.coordinates_of(position);
            let (index, own) = (cx.world.index_at(at), cx.world.own_rows().contains(&at[1]).into());
            let mutant = &mut planes.occupancy[index];
            let Some(species) = mutate(cx, &table.species[mutant.slot() as usize], position) else {
                tallies.count(SILENT_MUTANTS, own);
                continue;
            };
            let origin = origin(cx, mutant.slot(), position);
            let slot = fixed_slot.map_or_else(|| table.take_slot(), Ok)?;
            table.put(slot, species, Origin { site: fixed_slot.unwrap_or(origin.site), ..origin });
            *mutant = mutant.with_slot(slot);
            tallies.count(SPECIATIONS, own);
        }
        Ok(())
    }

    fn found_species(&mut self) -> Result<()> {
        let Self { cx, planes, table, mutants, tallies, .. } = self;
        for position in std::mem::take(mutants) {
            let at = cx.world.coordinates_of(position);
            let (index, own) = (cx.world.index_at(at), cx.world.own_rows().contains(&at[1]).into());
            let cell = &mut planes.occupancy[index];
            if cell.alive() != 0 {
                let parent = &table.species[cell.slot() as usize];
                let (species, origin) = founded_species(cx, cell.slot(), parent, position);
                let slot = table.take_slot()?;
                table.put(slot, species, origin);
                *cell = cell.with_slot(slot);
                tallies.count(MUTANTS, own);
                tallies.count(SPECIATIONS, own);
            }
        }
        Ok(())
    }

    fn add_findings(&mut self, Findings { counts, listed }: Findings) {
        for (tally, amount) in counts {
            let total = match tally.checked_sub(TALLIES) {
                Some(nth) => &mut self.declared_tallies[nth as usize],
                None => &mut self.tallies.0[tally as usize],
            };
            *total = total.wrapping_add(amount);
        }
        self.mutants.extend(listed);
    }

    pub fn take_declared_tallies(&mut self) -> Vec<u64> {
        self.declared_tallies.iter_mut().map(std::mem::take).collect()
    }

    pub fn take_tallies(&mut self) -> Tallies {
        std::mem::take(&mut self.tallies)
    }

    pub fn take_new_species(&mut self) -> Vec<NewSpecies> {
        std::mem::take(&mut self.new_species)
    }

    pub fn read_planes_into(&self, planes: &[Plane], indices: Range<usize>, copy: &mut Planes) {
        for &plane in planes {
            copy.with_length(plane, indices.len())
                .copy_from_slice(&self.planes.plane(plane)[indices.clone()]);
        }
    }

    pub fn read_ranges(&self, ranges: &[Range<usize>]) -> Planes {
        self.planes.copy_ranges(ranges)
    }

    pub fn read_scratch(&self, indices: Range<usize>) -> Scratch {
        Scratch {
            intents: self.intents[indices.clone()].to_vec(),
            amounts: self.amounts[indices.clone()].to_vec(),
            claims: self.claims[indices].to_vec(),
        }
    }

    pub fn read_slots(&self, slots: Range<usize>) -> (Vec<Species>, Vec<Origin>) {
        (self.table.species[slots.clone()].to_vec(), self.read_origins(slots))
    }

    pub fn read_origins(&self, slots: Range<usize>) -> Vec<Origin> {
        self.table.origins[slots].to_vec()
    }
}
