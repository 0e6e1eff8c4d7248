//! Sowing cells that were drawn from another world.
//!
//! An ordinary inoculation clears their positions, and gives them whatever the command says. The host
//! then writes the rest of each cell. A mutant among them becomes a new species, whose parent is the
//! organism that it descends from.

use std::collections::BTreeSet;

use super::Simulation;
use super::state::position_chunks;
use crate::common::error::Result;
use crate::model::command::{Draws, Operation};
use crate::model::layout::{Occupancy, Origin, RESERVED_SLOTS, Species, UNLISTED};
use crate::model::planes::Planes;
use crate::model::rules::edit::Edit;
use crate::model::rules::random::{Stream, round_key};
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::Tallies;
use crate::model::sample::{CellSample, Reservoir, cell_planes};
use crate::model::species_id::SpeciesId;
use crate::scenario::Command;

/// A position, and the number of the sample's cell that goes there.
type Placement = ([u32; 2], usize);

impl Simulation {
    /// Sows copies of cells that are drawn at random from another world, with their genomes, traits
    /// and variables. It does what the inoculation would with `from` a snapshot of that world.
    ///
    /// ```
    /// # use gigaplate_engine::{Area, Backend, Command, Scenario, Simulation};
    /// # pollster::block_on(async {
    /// # let start = async |builder: gigaplate_engine::ScenarioBuilder| {
    /// #     Simulation::new(&builder.size("32x32".parse()?).build()?, &Backend::Cpu).await
    /// # };
    /// # let mut old = start(Scenario::built_in("crowded")?).await?;
    /// # let mut fresh = start(Scenario::from_toml("empty", "")).await?;
    /// fresh.transfer(&mut old, &Command::sow(Area::everywhere()).count(100)?.marker(1)?).await?;
    /// # assert_eq!(fresh.statistics().await?.population, 100);
    /// # Ok::<(), gigaplate_engine::Error>(()) }).unwrap();
    /// ```
    pub async fn transfer(&mut self, source: &mut Self, inoculation: &Command) -> Result<()> {
        source.check_no_failure()?;
        let draw = inoculation.draw(self.key_of(self.next_command()))?;
        let mut reservoir = Reservoir::new(draw, &source.scenario.declarations);
        for indices in position_chunks(source.world) {
            reservoir.offer(&source.stepper.read_positions(indices).await?);
        }
        let (species, origins) = source.stepper.read_table().await?;
        let cells = reservoir.finish(&source.scenario.organisms, (&species, &origins));
        self.execute(&inoculation.clone().with_cells(cells)).await
    }

    /// The stencil's mask holds no more positions than the sample has cells.
    pub(super) async fn sow(
        &mut self,
        sample: &CellSample,
        (operation, edit, stencil): (&Operation, &Edit, &Stencil),
        stream: Stream,
    ) -> Result<()> {
        // A shuffle, so that no species is favoured in any place, or where room is short.
        let mut order: Vec<_> = (0..sample.cell_count()).collect();
        let mut draws = Draws::new(round_key(edit.key, 1));
        let place = |at| (at, order.swap_remove(draws.below(order.len() as u64) as usize));
        let placements: Vec<_> = stencil.masked_positions().map(place).collect();

        let mut cells = sample.cells(&self.scenario.declarations);
        let added = self.add_species(sample, &mut cells, &placements, stream).await;
        self.remember_failure(added)?;
        self.edit(operation, edit, stencil).await?;
        self.write_cells(sample, &cells, &placements).await
    }

    /// Adds the species of the cells that are placed, and gives those cells their slots.
    async fn add_species(
        &mut self,
        sample: &CellSample,
        cells: &mut Planes,
        placements: &[Placement],
        stream: Stream,
    ) -> Result<()> {
        let (mutants, first_site) = (sample.mutants(), self.first_site(stream));
        let (mut founders, mut entries) = (BTreeSet::new(), Vec::new());
        let mut entry_numbers = vec![None; mutants.len()];
        for &(at, cell) in placements {
            let slot = cells.occupancy[cell].slot();
            let Some(nth) = slot.checked_sub(RESERVED_SLOTS) else {
                founders.insert(slot);
                continue;
            };
            let species = Species { taken: UNLISTED, ..mutants[nth as usize] };
            if self.founder_origins[species.founder as usize].is_none() {
                founders.insert(species.founder);
            }
            entry_numbers[nth as usize].get_or_insert_with(|| {
                let id = SpeciesId { born: self.elapsed, site: first_site + u64::from(nth) };
                let origin = Origin::new(id, species.founder, self.world.position_at(at));
                entries.push((species, origin));
                entries.len() - 1
            });
        }
        for founder in founders {
            self.add_founder(founder).await?;
        }
        let slots = self.stepper.add_species(&entries).await?;
        let slot_of = |cell: &Occupancy| {
            let mutant = cell.slot().checked_sub(RESERVED_SLOTS);
            mutant
                .and_then(|nth| entry_numbers[nth as usize])
                .map_or(cell.slot(), |entry| slots[entry])
        };
        cells.slots = cells.occupancy.iter().map(slot_of).collect();
        Ok(())
    }

    /// The site of a sample's first mutant. It follows those that the tick's rules can give, and
    /// those of the samples before it in this tick.
    fn first_site(&self, stream: Stream) -> u64 {
        let events = if let Stream::Event(nth) = stream { nth as usize } else { usize::MAX };
        let commands = self.journal.commands().rev().take_while(|&(tick, _)| tick == self.elapsed);
        let earlier = self.due_events().take(events).chain(commands.map(|(_, command)| command));
        let mutants = earlier.filter_map(|command| Some(command.sample()?.mutant_count() as u64));
        u64::from(RESERVED_SLOTS) + 2 * self.world.whole_area() + mutants.sum::<u64>()
    }

    async fn write_cells(
        &mut self,
        sample: &CellSample,
        cells: &Planes,
        mut placements: &[Placement],
    ) -> Result<()> {
        let (world, declarations) = (self.world, self.scenario.declarations.clone());
        let own = sample.own_quantities(&declarations);
        let own: Vec<_> = own.iter().map(|quantity| quantity.source.bits()).collect();
        let mut tallies = Tallies::default();
        for rows in self.bands(0..world.height) {
            let here;
            (here, placements) =
                placements.split_at(placements.partition_point(|([_, y], _)| *y < rows.end));
            if here.is_empty() {
                continue;
            }
            let indices = world.indices_of(rows.clone());
            let mut planes = self.read_planes(&cell_planes(&declarations), indices).await?;
            for &([x, y], cell) in here {
                let offset = world.index_at([x, y - rows.start]);
                let energy = planes.vitals[offset].energy();
                own.iter().for_each(|bits| bits.write(&mut planes, offset, bits.read(cells, cell)));
                planes.set_slot(offset, cells.slot(cell) as u32);
                tallies.count_change(energy, planes.vitals[offset].energy());
            }
            self.stepper.write_positions(world.index_at([0, rows.start]), &planes).await?;
        }
        self.totals.add(&tallies);
        Ok(())
    }
}
