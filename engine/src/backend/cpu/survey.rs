//! Passes that read the whole world, row by row: the survey, the traits' histogram bins and the hash.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::cast_ref;
use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::rows::{
    CHUNK, Chunk, SpeciesLanes, least_rows, load_and_prefetch, look_up_physiologies, species_lanes,
};
use super::{CpuStepper, Table};
use crate::model::layout::{Ground, MARKERS, Occupancy, Physiology, RESERVED_SLOTS, WALL, marker};
use crate::model::rules::collection::{free_extinct, list_new_species};
use crate::model::rules::hash::{Digest, add, position_digest, species_digest};
use crate::model::rules::stencil::Bounds;
use crate::model::rules::tally::{HASH_HIGH, HASH_LOW, Tallies};
use crate::pictures::Viewport;
use crate::statistics::census::{CellCounts, SurveyMode};
use crate::statistics::survey::survey_positions;
use crate::statistics::traits::trait_bins;

/// Entries in a row's cache of cell counts.
const CACHED_SPECIES: usize = 64;

impl CpuStepper {
    /// The same numbers as `statistics/trait_bins.wgsl` writes, in another order.
    pub fn trait_bins(&self, band: Viewport) -> Vec<f32> {
        let rows = [band.top, band.top + band.height].map(|y| self.cx.world.index_at([0, y]));
        let values = (rows[0]..rows[1]).into_par_iter().map(|index| {
            let (cell, vitals, traits, ground) = self.planes.words(index);
            let physiology = self.table.physiologies[cell.slot() as usize];
            trait_bins(cell.alive() != 0, [cell.0, vitals.0, traits.0, physiology.0, ground.0])
        });
        values.collect::<Vec<_>>().into_flattened()
    }

    pub fn survey(&mut self, mode: SurveyMode) -> (Tallies, CellCounts) {
        let by_slot: Vec<_> = self.table.species.iter().map(|_| AtomicU32::new(0)).collect();
        let rows = (0..self.stencil.bounds.height)
            .into_par_iter()
            .with_min_len(least_rows(&self.cx.world));
        let rows = rows.map(|y| dispatch!(self.simd, simd => self.survey_row(simd, y, &by_slot)));
        let (tallies, markers) = rows.reduce(
            || (Tallies::default(), [0; _]),
            |mut sums, more| {
                sums.0.add(&more.0);
                for marker in 0..MARKERS as usize {
                    sums.1[marker] += more.1[marker];
                }
                sums
            },
        );
        let mut slots: Vec<_> = by_slot.into_iter().map(AtomicU32::into_inner).collect();
        let mut founders = vec![0; RESERVED_SLOTS as usize];
        for (species, &cells) in self.table.species.iter().zip(&slots) {
            founders[species.founder as usize] += u64::from(cells);
        }
        self.kept.drain(..).for_each(|slot| slots[slot as usize] += 1);
        if mode != SurveyMode::Count {
            self.new_species = list_new_species(&self.table.species, &self.table.origins);
        }
        if mode == SurveyMode::Collect {
            free_extinct(&mut self.table.species, &slots);
            self.rules_version.free_founders(&mut self.table.species, &slots);
            self.table.recount();
        }
        (
            self.take_tallies().plus(tallies),
            CellCounts { markers: markers.map(u64::from).to_vec(), founders, slots },
        )
    }

    /// `y` is an offset into the stencil.
    #[inline(always)]
    fn survey_row<S: Simd>(
        &self,
        simd: S,
        y: u32,
        by_slot: &[AtomicU32],
    ) -> (Tallies, [u32; MARKERS as usize]) {
        let Bounds { left, top, width, .. } = self.stencil.bounds;
        let (mut tallies, mut markers) = (Tallies::default(), [0; _]);
        // A direct-mapped cache of slots and their cells. Without it, every thread would contend
        // for the counter of a leading species.
        let mut cache = [(0, 0); CACHED_SPECIES];
        for x in (0..width).step_by(CHUNK) {
            let first = self.cx.world.index_at([left + x, top + y]);
            let count = CHUNK.min((width - x) as usize);
            let mut occupancy = load_and_prefetch(&self.planes.occupancy[first..], count);
            let vitals = load_and_prefetch(&self.planes.vitals[first..], count);
            let traits = load_and_prefetch(&self.planes.traits[first..], count);
            let mut ground = load_and_prefetch(&self.planes.ground[first..], count);
            for nth in 0..CHUNK {
                // Positions outside the stencil become bare walls, which add to no sum.
                if nth >= count || !self.stencil.covers([x + nth as u32, y]) {
                    (occupancy[nth], ground[nth]) = (Occupancy(WALL), Ground(0));
                }
                markers[marker(vitals[nth], traits[nth]) as usize] += occupancy[nth].alive();
            }
            let mut physiology = Chunk::of(Physiology(0));
            look_up_physiologies(&mut physiology, &self.table.physiologies, &occupancy);
            let words: [&[u32; CHUNK]; 5] = [
                cast_ref(&occupancy.0),
                cast_ref(&vitals.0),
                cast_ref(&traits.0),
                cast_ref(&physiology.0),
                cast_ref(&ground.0),
            ];
            survey_positions(words, &mut tallies);
            for SpeciesLanes { slot, kin, .. } in species_lanes(simd, &occupancy) {
                let entry = &mut cache[slot % CACHED_SPECIES];
                if entry.0 != slot {
                    if entry.1 != 0 {
                        by_slot[entry.0].fetch_add(entry.1, Relaxed);
                    }
                    *entry = (slot, 0);
                }
                entry.1 += kin.to_bitmask().count_ones();
            }
        }
        for (slot, sum) in cache.into_iter().filter(|&(_, sum)| sum != 0) {
            by_slot[slot].fetch_add(sum, Relaxed);
        }
        (tallies, markers)
    }

    pub fn hash(&mut self) {
        let Table { species, origins, .. } = &self.table;
        let slots = species.par_iter().zip(origins).with_min_len(1 << 10);
        let digests: Vec<_> = slots
            .map(
                |(species, origin)| {
                    if species.taken == 0 { 0 } else { species_digest(species, origin) }
                },
            )
            .collect();
        let [low, high] = self.sum_digests(&digests);
        self.tallies.count(HASH_LOW, low);
        self.tallies.count(HASH_HIGH, high);
    }

    /// Sums the digests of all positions. `by_slot` holds the digest of each slot's species.
    pub fn sum_digests(&self, by_slot: &[u32]) -> Digest {
        let rows =
            self.cx.world.own_rows().into_par_iter().with_min_len(least_rows(&self.cx.world));
        rows.map(|y| dispatch!(self.simd, _simd => self.hash_row(y, by_slot)))
            .reduce(|| [0, 0], add)
    }

    #[inline(always)]
    fn hash_row(&self, y: u32, by_slot: &[u32]) -> Digest {
        let world = &self.cx.world;
        let mut sum = [0, 0];
        for x in 0..world.width {
            let words = self.planes.words(world.index_at([0, y]) + x as usize);
            let species = by_slot[words.0.slot() as usize];
            sum = add(sum, position_digest(world.position_at([x, y]), words, species));
        }
        sum
    }
}
