//! The census, the gauge and the hash over rows.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::CpuStepper;
use super::rows::{Kindred, STRETCH, fetch, kindreds, physiologies};
use crate::layout::{Ground, MARKERS, Occupancy, RESERVED_SLOTS, WALL};
use crate::lod::Frame;
use crate::rules::census::{FIRST_SURVEYED, Heads, Purpose, survey_position};
use crate::rules::gauge::gauge;
use crate::rules::hash::{position_digest, slot_digest};
use crate::rules::metabolism::Resident;
use crate::rules::stencil::Bounds;
use crate::rules::tally::{HASH_HIGH, HASH_LOW, Tallies};
use crate::rules::turnover::{free_extinct, list_newcomers};

impl CpuStepper {
    /// The twin of `rules/gauge.wgsl`, in another order.
    pub fn gauge(&self, band: Frame) -> Vec<f32> {
        let rows = [band.top, band.top + band.height].map(|y| self.cx.world.index_at([0, y]));
        let values = (rows[0]..rows[1]).into_par_iter().map(|index| {
            let (cell, _, traits, _) = self.planes.words(index);
            gauge(cell.alive() != 0, traits, self.physiologies[cell.slot() as usize])
        });
        values.collect::<Vec<_>>().into_flattened()
    }

    pub fn survey(&mut self, purpose: Purpose) -> (Tallies, Heads) {
        let heads: Vec<_> = self.species.iter().map(|_| AtomicU32::new(0)).collect();
        let rows = (0..self.stencil.bounds.height).into_par_iter();
        let rows = rows.map(|y| dispatch!(self.simd, simd => self.survey_row(simd, y, &heads)));
        let (tallies, markers) = rows.reduce(
            || (Tallies::default(), [0; _]),
            |a, b| (a.0.plus(b.0), std::array::from_fn(|marker| a.1[marker] + b.1[marker])),
        );
        let slots: Vec<_> = heads.into_iter().map(AtomicU32::into_inner).collect();
        let mut founders = vec![0; RESERVED_SLOTS as usize];
        for (species, &heads) in self.species.iter().zip(&slots) {
            founders[species.founder as usize] += heads;
        }
        if purpose != Purpose::Count {
            self.newcomers = list_newcomers(&self.species, &self.origins);
        }
        if purpose == Purpose::Census {
            free_extinct(&mut self.species, &slots);
        }
        (self.take_tallies().plus(tallies), Heads { markers: markers.to_vec(), founders, slots })
    }

    /// `y` is an offset into the stencil.
    #[inline(always)]
    fn survey_row<S: Simd>(
        &self,
        simd: S,
        y: u32,
        heads: &[AtomicU32],
    ) -> (Tallies, [u32; MARKERS as usize]) {
        let Bounds { left, top, width, .. } = self.stencil.bounds;
        let (mut tallies, mut markers) = (Tallies::default(), [0; _]);
        // A species keeps its desk, and sums its heads there, until another needs it. Without
        // this, every thread would wait in line for the counter of a leading species.
        let mut desks = [(0, 0); 64];
        for x in (0..width).step_by(STRETCH) {
            let first = self.cx.world.index_at([left + x, top + y]);
            let count = STRETCH.min((width - x) as usize);
            let mut occupancy = fetch(&self.planes.occupancy[first..], count);
            let vitals = fetch(&self.planes.vitals[first..], count);
            let traits = fetch(&self.planes.traits[first..], count);
            let mut ground = fetch(&self.planes.ground[first..], count);
            for nth in 0..STRETCH {
                // A bare wall adds to nothing.
                if nth >= count || !self.stencil.covers([x + nth as u32, y]) {
                    (occupancy[nth], ground[nth]) = (Occupancy(WALL), Ground(0));
                }
                markers[vitals[nth].marker() as usize] += occupancy[nth].alive();
            }
            let physiology = physiologies(&self.physiologies, &occupancy);
            let mut sums = [0; _];
            for nth in 0..STRETCH {
                let here = Resident {
                    occupancy: occupancy[nth],
                    vitals: vitals[nth],
                    traits: traits[nth],
                    ground: ground[nth],
                    physiology: physiology[nth],
                };
                survey_position(here, &mut sums);
            }
            (FIRST_SURVEYED..).zip(sums).for_each(|(tally, sum)| tallies.count(tally, sum));
            for Kindred { slot, kin, .. } in kindreds(simd, &occupancy) {
                let desk = &mut desks[slot % 64];
                if desk.0 != slot {
                    if desk.1 != 0 {
                        heads[desk.0].fetch_add(desk.1, Relaxed);
                    }
                    *desk = (slot, 0);
                }
                desk.1 += kin.to_bitmask().count_ones();
            }
        }
        for (slot, sum) in desks.into_iter().filter(|&(_, sum)| sum != 0) {
            heads[slot].fetch_add(sum, Relaxed);
        }
        (tallies, markers)
    }

    pub fn hash(&mut self) {
        let rows = (0..self.cx.world.height).into_par_iter();
        let rows = rows.map(|y| dispatch!(self.simd, _simd => self.hash_row(y)));
        let slots = self.species.par_iter().zip(&self.origins).enumerate();
        let slots =
            slots.map(|(slot, (species, origin))| slot_digest(slot as u32, species, origin));
        let [low, high] = rows.chain(slots).reduce(|| [0, 0], add);
        self.tallies.count(HASH_LOW, low);
        self.tallies.count(HASH_HIGH, high);
    }

    #[inline(always)]
    fn hash_row(&self, y: u32) -> [u32; 2] {
        let world = &self.cx.world;
        let mut sum = [0, 0];
        for x in 0..world.width {
            let words = self.planes.words(world.index_at([0, y]) + x as usize);
            sum = add(sum, position_digest(world.position_at([x, y]), words));
        }
        sum
    }
}

#[inline(always)]
fn add(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    [a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1])]
}
