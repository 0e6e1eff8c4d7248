//! Packing rows for another strip, and taking them in. Cells take their species along.
//!
//! A species that is born in a halo is born in two strips. At the next exchange the one that owns its
//! birthplace sends it, with or without cells, and the other finds its copy by the id.

use std::collections::HashMap;
use std::ops::Range;

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use super::residents::{Migrant, UNCONFIRMED};
use super::strip::Strip;
use crate::backend::local::LocalStepper;
use crate::common::error::Result;
use crate::model::declared::kernel::Plane;
use crate::model::layout::{
    Ground, LISTED, Occupancy, Origin, RESERVED_SLOTS, SEALED, Species, WALL,
};
use crate::model::planes::Planes;
use crate::model::world::World;

/// The positions of one thread's task, and the slots that it remembers. Relatives live side by side,
/// so few are looked up.
const TASK_POSITIONS: usize = 1 << 15;
const CACHED_SLOTS: usize = 1 << 10;

/// Own rows that a neighbour needs.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    pub rows: Range<u32>,
    /// If so, only occupancy goes through the host.
    pub is_on_same_gpu: bool,
}

/// Positions on their way to a strip.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Parcel {
    pub planes: Planes,
    #[cfg_attr(feature = "ranks", serde(skip))]
    pub on_device: Vec<(Plane, Buffer<u32>)>,
    /// In the order of their slots. The reserved ones are left out.
    pub species: Vec<Migrant>,
}

/// This many rows at the outside of the upper halo (side 0) or the lower one, with any row for parity.
pub fn outer_rows(strip: &World, side: usize, depth: u32) -> Range<u32> {
    if side == 0 { 0..depth } else { strip.own_bottom + strip.own_top - depth..strip.height }
}

/// The unreserved slots that these positions have, and some more, in order.
pub fn slots_in(planes: &Planes, mut more: Vec<u32>) -> Vec<u32> {
    let tasks = planes.occupancy.par_chunks(TASK_POSITIONS).enumerate();
    more.par_extend(tasks.flat_map_iter(|(nth, cells)| {
        let (mut seen, first) = ([0; CACHED_SLOTS], nth * TASK_POSITIONS);
        let slots = (first..first + cells.len()).map(|offset| planes.slot(offset) as u32);
        slots.filter(move |&slot| {
            slot >= RESERVED_SLOTS
                && std::mem::replace(&mut seen[slot as usize % CACHED_SLOTS], slot) != slot
        })
    }));
    more.sort_unstable();
    more.dedup();
    more
}

/// Gives each cell the nth of `slots`, if it has that of the nth migrant.
fn renumber(planes: &mut Planes, migrants: &[Migrant], slots: &[u32]) {
    let (old_slots, wide): (Vec<_>, _) =
        (migrants.iter().map(|own| own.slot).collect(), std::mem::take(&mut planes.slots));
    planes.occupancy.par_chunks_mut(TASK_POSITIONS).enumerate().for_each(|(nth, cells)| {
        let mut known = [(0, 0); CACHED_SLOTS];
        for (offset, cell) in (nth * TASK_POSITIONS..).zip(cells) {
            let old = wide.get(offset).copied().unwrap_or(cell.slot());
            let entry = &mut known[old as usize % CACHED_SLOTS];
            if entry.0 != old {
                *entry = (old, old_slots.binary_search(&old).map_or(old, |nth| slots[nth]));
            }
            *cell = cell.with_slot(entry.1);
        }
    });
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
        for ((edge, newborn), parcel) in edges.into_iter().zip(newborn).zip(&mut parcels) {
            let Some(Edge { rows, is_on_same_gpu }) = edge else { continue };
            let mut planes = self.spares.pop().unwrap_or_else(|| Planes::new(0, self.layout));
            let (indices, mut wanted) =
                (self.world.indices_of(rows), planes.state_planes().collect::<Vec<_>>());
            let mut on_device = Vec::new();
            if let (LocalStepper::Gpu(gpu), true) = (&self.stepper, is_on_same_gpu) {
                for plane in wanted.split_off(1) {
                    planes.replace(plane, Vec::new());
                    on_device.push((plane, gpu.plane_slice(plane, indices.clone())?));
                }
            }
            self.stepper.read_planes_into(&wanted, indices, &mut planes).await?;
            let species = self.lend(slots_in(&planes, newborn)).await?;
            *parcel = Some(Parcel { planes, on_device, species });
        }
        Ok(parcels)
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

    /// The slot that a species already has here.
    fn find(&mut self, migrant: &Migrant) -> Option<u32> {
        match self.newborn.get(&migrant.origin.id()) {
            Some(&(slot, _)) if !self.residents.homes.is_guest(slot) => Some(slot),
            // In rows that have gone wrong, another genome can be born with the same id.
            Some(&(slot, species)) if species == migrant.species => {
                self.residents.admit(slot, migrant.home);
                Some(slot)
            }
            _ => self.residents.slot_of(migrant.home),
        }
    }

    pub(super) async fn import(&mut self, parcels: Vec<(usize, Parcel)>) -> Result<()> {
        for (start, Parcel { mut planes, on_device, species }) in parcels {
            let (mut slots, mut missing, mut entries) = (Vec::new(), Vec::new(), Vec::new());
            for (nth, migrant @ &Migrant { species, origin, .. }) in species.iter().enumerate() {
                slots.push(self.find(migrant).unwrap_or_else(|| {
                    // Only its home lists it for the lineage. Pictures use the parent, for a colour.
                    let origin = Origin { parent: species.founder, ..origin };
                    entries.push((Species { taken: LISTED, ..species }, origin));
                    missing.push(nth);
                    0
                }));
            }
            for (nth, slot) in missing.into_iter().zip(self.stepper.add_species(&entries).await?) {
                self.residents.admit(slot, species[nth].home);
                slots[nth] = slot;
            }
            renumber(&mut planes, &species, &slots);
            if let (LocalStepper::Gpu(gpu), false) = (&mut self.stepper, on_device.is_empty()) {
                gpu.copy_to_halo(start, &on_device).await?;
            }
            self.stepper.write_positions(start, &planes).await?;
            if self.spares.len() < 2 {
                self.spares.push(planes);
            }
        }
        self.newborn = HashMap::new();
        Ok(())
    }
}
