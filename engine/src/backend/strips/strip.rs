//! One strip, which serves requests. It turns the slots of its table into those of the world, and back.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use gigaplate_runtime::Gpu;
use rayon::prelude::*;

use super::request::{Reply, Request};
use super::residents::{Homes, Numbering, Residents, UNCONFIRMED};
use crate::backend::Backend;
use crate::backend::capacity::Contents;
use crate::backend::local::LocalStepper;
use crate::common::error::Result;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{NewSpecies, Occupancy, Origin, RESERVED_SLOTS, Species};
use crate::model::maps::Maps;
use crate::model::planes::Planes;
use crate::model::rules::tally::Tallies;
use crate::model::rules::{Context, Ticks};
use crate::model::rules_1::RulesVersion;
use crate::model::species_id::SpeciesId;
use crate::model::world::World;
use crate::statistics::census::{CellCounts, SurveyMode};

pub struct Strip {
    pub stepper: LocalStepper,
    pub(super) world: World,
    pub(super) layout: PlaneLayout,
    maps: Maps,
    pub(super) residents: Residents,
    /// As they were when new species were last listed, since those are read later.
    homes_at_listing: Homes,
    new_species: Vec<NewSpecies>,
    /// The ticks since the last exchange.
    pub(super) unexchanged: Option<RangeInclusive<u64>>,
    /// During an exchange, the species born in those ticks that a neighbour may have too.
    pub(super) newborn: HashMap<SpeciesId, (u32, Species)>,
    /// Planes to pack rows in, since filling new memory would take longer than the transfer.
    pub(super) spares: Vec<Planes>,
}

#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct StripSurvey {
    pub tallies: Tallies,
    /// By the strip's own slots, without its guests.
    pub counts: CellCounts,
    /// The slot in the world and the cells of each guest that has any.
    pub guests: Vec<(u32, u32)>,
}

impl Strip {
    pub async fn new(
        world: World,
        contents: Contents,
        device: &Backend,
        number: (Numbering, usize),
    ) -> Result<Self> {
        let residents = Residents::new(number);
        let mut strip = Self {
            stepper: LocalStepper::new(world, contents, device, RulesVersion::CURRENT).await?,
            world,
            layout: contents.layout,
            maps: Maps::new(world.size()),
            homes_at_listing: residents.homes.clone(),
            new_species: Vec::new(),
            residents,
            unexchanged: None,
            newborn: HashMap::new(),
            spares: Vec::new(),
        };
        strip.build_walls().await.map(|()| strip)
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        if let LocalStepper::Gpu(stepper) = &self.stepper { Some(stepper.gpu()) } else { None }
    }

    pub async fn serve(&mut self, request: Request) -> Result<Reply> {
        let (stepper, world) = (&mut self.stepper, self.world);
        let done = |()| Reply::Done;
        match request {
            Request::SetSchedule(schedule) => {
                stepper.set_schedule(schedule);
                Ok(Reply::Done)
            }
            Request::SetMap(map, grid) => {
                self.maps.0[map as usize] = Arc::new(grid);
                stepper.set_map(&self.maps, map).await.map(done)
            }
            Request::SetStencil(stencil) => stepper.set_stencil(&stencil).await.map(done),
            Request::SetRegions(stencils) => stepper.set_regions(&stencils).await.map(done),
            Request::SelectRegion(nth) => stepper.select_region(nth).await.map(done),
            Request::Run(ticks) => self.run(ticks).await.map(done),
            Request::RunSteps(cx, steps) => {
                self.unexchanged = Some(cx.tick.number()..=cx.tick.number());
                stepper.run_steps(&Context { world, ..*cx }, steps).await.map(Reply::Times)
            }
            Request::RunKernel(job) => {
                let (kernel, cx, edit) = *job;
                stepper.run_kernel(&kernel, &Context { world, ..cx }, edit.as_ref()).await.map(done)
            }
            Request::Edit(edit) => stepper.edit(&edit).await.map(done),
            Request::NarrowMask(edit) => stepper.narrow_mask(&edit).await.map(Reply::Words),
            Request::Stir(key) => stepper.stir(key).await.map(done),
            Request::Hash => stepper.hash().await.map(done),
            Request::TakeTallies => Ok(Reply::Tallies(stepper.take_tallies().await?.into())),
            Request::TakeDeclaredTallies => {
                stepper.take_declared_tallies().await.map(Reply::Counts)
            }
            Request::CountTraits => stepper.count_traits().await.map(Reply::Counts),

            Request::Export(edges) => Ok(Reply::Parcels(self.export(edges).await?.into())),
            Request::Import(parcels) => self.import(parcels).await.map(done),
            Request::ReadRanges(ranges) => {
                let copy = stepper.read_ranges(&ranges).await?;
                Ok(self.with_world_slots(copy))
            }
            Request::ReadPlanes(planes, indices) => {
                let mut copy = Planes::new(0, self.layout);
                stepper.read_planes_into(&planes, indices, &mut copy).await?;
                Ok(self.with_world_slots(copy))
            }
            Request::ReadScratch(indices) => {
                stepper.read_scratch(indices).await.map(Reply::Scratch)
            }

            Request::SetFounder(species, origin) => {
                stepper.set_founder(&species, &origin).await.map(done)
            }
            Request::SetTable(species, origins) => {
                // Until a collection, any of them may have cells in another strip.
                let open = RESERVED_SLOTS..species.len() as u32;
                self.residents.lent =
                    open.filter(|&own| species[own as usize].taken != 0).collect();
                stepper.set_table(&species, &origins).await.map(done)
            }
            Request::AddSpecies(entries) => {
                let slots = stepper.add_species(&entries).await?.into_iter();
                Ok(Reply::Words(slots.map(|slot| self.residents.homes.of(slot)).collect()))
            }
            Request::ReadSlots(slots) => self.read_slots(slots).await.map(Reply::Entries),
            Request::FindSpecies(ids) => self.find_species(&ids).await.map(Reply::Found),
            Request::Lend(homes) => self.lend(self.own_slots(&homes)).await.map(Reply::Migrants),
            Request::SetLent(homes) => {
                self.residents.lent = self.own_slots(&homes).into_iter().collect();
                Ok(Reply::Done)
            }
            Request::Survey(mode) => Ok(Reply::Survey(self.survey(mode).await?.into())),
            Request::TakeNewSpecies => {
                self.fetch_new_species().await?;
                Ok(Reply::NewSpecies(std::mem::take(&mut self.new_species)))
            }

            Request::SetCladeColours(colours) => {
                let homes = (0..stepper.slots() as u32).map(|slot| self.residents.homes.of(slot));
                let own: Vec<_> =
                    homes.map(|home| colours.get(home as usize).copied().unwrap_or(0)).collect();
                stepper.set_clade_colours(&own).await.map(done)
            }
            Request::Draw(request) => self.draw(request).await.map(Reply::Drawing),
        }
    }

    async fn run(&mut self, ticks: Ticks) -> Result<()> {
        let (ticks, mut done) = (Ticks { world: self.world, ..ticks }, 0);
        while done < ticks.count {
            done += self.stepper.run(&ticks.part(done..ticks.count)).await?;
        }
        self.unexchanged = Some(ticks.elapsed + 1..=ticks.elapsed + ticks.count as u64);
        // Now a GPU has work meanwhile. After the exchange it would have none.
        self.fetch_new_species().await
    }

    async fn fetch_new_species(&mut self) -> Result<()> {
        let list = self.stepper.take_new_species().await?;
        if !list.is_empty() {
            self.new_species = self.homes_at_listing.own_new_species(list);
        }
        Ok(())
    }

    fn own_slots(&self, homes: &[u32]) -> Vec<u32> {
        homes.iter().filter_map(|&home| self.residents.slot_of(home)).collect()
    }

    fn with_world_slots(&self, mut copy: Planes) -> Reply {
        let (cells, homes) = (copy.occupancy.par_iter_mut(), &self.residents.homes);
        let take_slot =
            |cell: &mut Occupancy| homes.of(std::mem::replace(cell, cell.with_slot(0)).slot());
        copy.slots = cells.with_min_len(1 << 15).map(take_slot).collect();
        Reply::Planes(copy.into())
    }

    /// Guests read as free slots, and the list ends where the table does.
    async fn read_slots(&mut self, slots: Range<usize>) -> Result<(Vec<Species>, Vec<Origin>)> {
        let [start, end] = [slots.start, slots.end].map(|slot| slot.min(self.stepper.slots()));
        let (mut species, mut origins) = self.stepper.read_slots(start..end).await?;
        for (slot, (species, origin)) in (start as u32..).zip(species.iter_mut().zip(&mut origins))
        {
            (*species, *origin) = match self.residents.homes.is_guest(slot) {
                true => Default::default(),
                false => (*species, self.residents.homes.with_parent(*origin)),
            };
        }
        Ok((species, origins))
    }

    async fn find_species(&mut self, ids: &[SpeciesId]) -> Result<Vec<Option<u32>>> {
        let (species, origins) = self.stepper.read_slots(0..self.stepper.slots()).await?;
        let find = |&id: &SpeciesId| {
            // A guest that has left and come back has its id in a free slot too.
            let holds = |slot: usize| origins[slot].id() == id && species[slot].taken != 0;
            (0..species.len() as u32)
                .find(|&slot| holds(slot as usize) && self.residents.homes.of(slot) != UNCONFIRMED)
        };
        Ok(ids.iter().map(find).collect())
    }

    async fn survey(&mut self, mode: SurveyMode) -> Result<StripSurvey> {
        let is_collection = mode == SurveyMode::Collect;
        let kept: Vec<_> = self.residents.lent.iter().copied().filter(|_| is_collection).collect();
        self.stepper.keep_species(&kept).await?;
        let (tallies, mut counts) = self.stepper.survey(mode).await?;
        kept.into_iter().for_each(|slot| counts.slots[slot as usize] -= 1);
        if mode != SurveyMode::Count {
            (self.homes_at_listing, self.new_species) = (self.residents.homes.clone(), Vec::new());
        }
        let guests = self.residents.take_guests(&mut counts.slots, is_collection);
        Ok(StripSurvey { tallies, counts, guests })
    }
}
