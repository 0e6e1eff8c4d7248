//! The census and the hash over rows.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::CpuStepper;
use crate::layout::Physiology;
use crate::rules::census::survey_position;
use crate::rules::hash::{position_digest, slot_digest};
use crate::rules::metabolism::Resident;
use crate::rules::tally::{HASH_HIGH, HASH_LOW, LIVING_SPECIES, Tallies};

impl CpuStepper {
    pub fn survey(&mut self, census: bool) {
        let heads: Vec<_> = self.species.iter().map(|_| AtomicU32::new(0)).collect();
        let rows = (0..self.cx.world.height).into_par_iter().map(|y| self.survey_row(y, &heads));
        self.tallies = self.tallies.plus(rows.reduce(Tallies::default, Tallies::plus));
        for (species, heads) in self.species.iter_mut().zip(heads) {
            let living = heads.into_inner() != 0;
            self.tallies.count(LIVING_SPECIES, living.into());
            if census && !living {
                species.taken = 0;
            }
        }
    }

    fn survey_row(&self, y: u32, heads: &[AtomicU32]) -> Tallies {
        let mut tallies = Tallies::default();
        // Kin stand together, so a run of one species along the row is one addition.
        let (mut slot, mut run) = (0, 0);
        for x in 0..self.cx.world.width {
            let (occupancy, vitals, traits, ground) =
                self.planes.words(self.cx.world.index_at([x, y]));
            let physiology = Physiology(self.species[occupancy.slot() as usize].physiology);
            survey_position(
                Resident { occupancy, vitals, traits, ground, physiology },
                &mut tallies,
            );
            if occupancy.alive() != 0 && occupancy.slot() as usize != slot {
                heads[slot].fetch_add(run, Relaxed);
                (slot, run) = (occupancy.slot() as usize, 0);
            }
            run += occupancy.alive();
        }
        heads[slot].fetch_add(run, Relaxed);
        tallies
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
