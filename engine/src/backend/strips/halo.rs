//! Packing rows for another strip, and taking them in. Cells take their species along.
//!
//! A species that is born in a halo is born in two strips. At the next exchange the one that owns its
//! birthplace sends it, with or without cells, and the other finds its copy by the id.

use std::collections::HashMap;
use std::ops::Range;

use gigaplate_runtime::Buffer;

use super::residents::{Migrant, UNCONFIRMED};
use super::strip::Strip;
use crate::backend::local::LocalStepper;
use crate::common::error::Result;
use crate::model::declared::kernel::Plane;
use crate::model::layout::{Ground, LISTED, Occupancy, Origin, SEALED, Species, WALL};
use crate::model::planes::{Planes, state_planes};
use crate::model::world::World;

/// Own rows that a neighbour needs.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    pub rows: Range<u32>,
    /// If so, they need not go through the host.
    pub is_on_same_gpu: bool,
}

#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub enum Words {
    OnHost(Box<Planes>),
    /// Where they lie in the sender's planes. Occupancy is the first.
    #[cfg_attr(feature = "ranks", serde(skip))]
    OnDevice(Vec<(Plane, Buffer<u32>)>),
}

/// Positions on their way to a strip.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Parcel {
    pub words: Words,
    /// The unreserved slots that its cells have, in order, and the slot in the world of each.
    pub slots: Vec<u32>,
    pub homes: Vec<u32>,
    /// The species that the strip may not have yet.
    pub migrants: Vec<Migrant>,
}

/// This many rows at the outside of the upper halo (side 0) or the lower one, with any row for parity.
pub fn outer_rows(strip: &World, side: usize, depth: u32) -> Range<u32> {
    if side == 0 { 0..depth } else { strip.own_bottom + strip.own_top - depth..strip.height }
}

impl Strip {
    /// Fills each halo that lies beyond a walled edge. Nothing changes it afterwards.
    pub(super) async fn build_walls(&mut self) -> Result<()> {
        let (world, owned) = (self.world, self.world.owned());
        for (side, is_at_edge) in [(0, owned.start == 0), (1, owned.end == world.whole_height)] {
            if is_at_edge && world.walled != 0 {
                let indices = world.indices_of(outer_rows(&world, side, world.own_top));
                let mut walls = Planes::new(indices.len(), self.layout);
                let offsets =
                    (0..indices.len()).filter(|&at| at as u32 % world.pitch < world.width);
                for offset in offsets {
                    (walls.occupancy[offset], walls.ground[offset]) =
                        (Occupancy(WALL), Ground(SEALED));
                }
                self.stepper.write_positions(indices.start, &walls).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn export(&mut self, edges: [Option<Edge>; 2]) -> Result<[Option<Parcel>; 2]> {
        let (newborn, mut parcels) = (self.note_newborn().await?, [None, None]);
        for (side, (edge, newborn)) in edges.into_iter().zip(newborn).enumerate() {
            let Some(Edge { rows, is_on_same_gpu }) = edge else { continue };
            let indices = self.world.indices_of(rows);
            let slots = self.stepper.list_slots(indices.clone()).await?;
            let mut unsent = [&newborn[..], &slots].concat();
            unsent.retain(|&slot| self.residents.is_first_sending(slot, side));
            let migrants = self.lend(unsent).await?;
            let homes = slots.iter().map(|&slot| self.residents.homes.of(slot)).collect();
            let words = self.pack(indices, is_on_same_gpu).await?;
            parcels[side] = Some(Parcel { words, slots, homes, migrants });
        }
        Ok(parcels)
    }

    async fn pack(&mut self, indices: Range<usize>, is_for_same_gpu: bool) -> Result<Words> {
        let wanted = state_planes(self.layout.variables.into(), self.layout.fields.into());
        if let (LocalStepper::Gpu(gpu), true) = (&self.stepper, is_for_same_gpu) {
            let slice = |plane| Ok((plane, gpu.plane_slice(plane, indices.clone())?));
            return wanted.map(slice).collect::<Result<_>>().map(Words::OnDevice);
        }
        let mut planes = self.spares.pop().unwrap_or_else(|| Planes::new(0, self.layout));
        self.stepper.read_planes_into(&wanted.collect::<Vec<_>>(), indices, &mut planes).await?;
        Ok(Words::OnHost(planes.into()))
    }

    pub(super) async fn lend(&mut self, slots: Vec<u32>) -> Result<Vec<Migrant>> {
        let entries = self.stepper.read_entries(&slots).await?;
        Ok(slots
            .into_iter()
            .zip(entries)
            .map(|(slot, own)| self.residents.lend(slot, own))
            .collect())
    }

    /// Finds the species that were born in or beside a halo since the last exchange. Gives the slots of
    /// those that were born beside the upper one, and beside the lower.
    async fn note_newborn(&mut self) -> Result<[Vec<u32>; 2]> {
        let mut beside = [Vec::new(), Vec::new()];
        let Some(ticks) = self.unexchanged.take() else { return Ok(beside) };
        let (owned, edge) = (self.world.owned(), self.world.own_top + 1);
        let interior = owned.start + edge..owned.end - edge;
        let slots = self.stepper.list_newborn(ticks, interior.clone()).await?;
        for (&slot, (species, origin)) in slots.iter().zip(self.stepper.read_entries(&slots).await?)
        {
            match origin.position / self.world.width {
                row if owned.contains(&row) => beside[usize::from(row >= interior.end)].push(slot),
                _ => self.residents.admit(slot, UNCONFIRMED),
            }
            self.newborn.insert(origin.id(), (slot, species));
        }
        Ok(beside)
    }

    /// Gives each species a slot here, unless it has one. Returns those of the ones that were born here,
    /// by the slot that they came with, since their sender may not know their home.
    async fn take_in(&mut self, migrants: Vec<Migrant>) -> Result<HashMap<u32, u32>> {
        let (mut natives, mut homes, mut entries) = (HashMap::new(), Vec::new(), Vec::new());
        for Migrant { slot, home, species, origin } in migrants {
            match self.newborn.get(&origin.id()) {
                Some(&(own, _)) if !self.residents.homes.is_guest(own) => {
                    natives.insert(slot, own);
                }
                // In rows that have gone wrong, another genome can be born with the same id.
                Some(&(own, twin)) if twin == species => self.residents.admit(own, home),
                _ if self.residents.slot_of(home).is_some() => {}
                _ => {
                    // Only its home lists it for the lineage. Pictures use the parent, for a colour.
                    let origin = Origin { parent: species.founder, ..origin };
                    entries.push((Species { taken: LISTED, ..species }, origin));
                    homes.push(home);
                }
            }
        }
        for (slot, home) in self.stepper.add_species(&entries).await?.into_iter().zip(homes) {
            self.residents.admit(slot, home);
        }
        Ok(natives)
    }

    /// Writes words from an index on, and gives the indices whose occupancy that set.
    async fn unpack(&mut self, start: usize, words: Words) -> Result<Range<usize>> {
        let cells = match (words, &mut self.stepper) {
            (Words::OnDevice(slices), LocalStepper::Gpu(gpu)) => {
                gpu.copy_to_halo(start, &slices).await?;
                slices[0].1.len()
            }
            (Words::OnDevice(_), LocalStepper::Cpu(_)) => unreachable!("they stay on one GPU"),
            (Words::OnHost(planes), stepper) => {
                stepper.write_positions(start, &planes).await?;
                let cells = planes.occupancy.len();
                self.spares.extend((self.spares.len() < 2).then_some(*planes));
                cells
            }
        };
        Ok(start..start + cells)
    }

    pub(super) async fn import(&mut self, parcels: Vec<(usize, Parcel)>) -> Result<()> {
        for (start, Parcel { words, slots, homes, migrants }) in parcels {
            let natives = self.take_in(migrants).await?;
            let own_slot = |(slot, home)| match home {
                UNCONFIRMED => natives[slot],
                home => self
                    .residents
                    .slot_of(home)
                    .expect("it came with this parcel, or an earlier one"),
            };
            let own: Vec<_> = slots.iter().zip(homes).map(own_slot).collect();
            let indices = self.unpack(start, words).await?;
            if !slots.is_empty() {
                self.stepper.renumber(indices, [&slots, &own]).await?;
            }
        }
        self.newborn = HashMap::new();
        Ok(())
    }
}
