//! Counting what is there.

use fearless_simd::{Level, dispatch};

use super::metabolism::Resident;
use super::surveyed::surveyed;
use super::tally::*;
use crate::common::wgsl::select;
use crate::model::layout::{HUNTER_DIET, Physiology, Traits};

/// The tallies that a survey of positions fills follow one another from here.
pub const FIRST_SURVEYED: u32 = POPULATION;
pub type Surveyed = [u32; (HASH_LOW - FIRST_SURVEYED) as usize];

/// How far a survey goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Count,
    /// It is of the whole world, and also lists the newcomers.
    Trace,
    /// It also takes them off the next list, and frees the slots of extinct species.
    Collect,
}

/// Living cells by marker, by founder and by slot of the species table.
pub struct Heads {
    pub markers: Vec<u32>,
    pub founders: Vec<u32>,
    pub slots: Vec<u32>,
}

impl Heads {
    /// Over the slots: how many have cells, the sum of their squares, and the most in one. The GPU
    /// waits for this, so it is a single pass in vectors.
    pub fn spread(&self) -> (u32, u64, u32) {
        dispatch!(Level::new(), _simd => {
            let (mut species, mut squares, mut most) = (0, 0, 0);
            for &cells in &self.slots {
                species += u32::from(cells != 0);
                squares += u64::from(cells) * u64::from(cells);
                most = cells.max(most);
            }
            (species, squares, most)
        })
    }
}

/// Adds one position to the sums.
#[inline(always)]
pub fn survey_position(here: Resident, sums: &mut Surveyed) {
    let mut count = |tally: u32, amount: u32| sums[(tally - FIRST_SURVEYED) as usize] += amount;
    let living = |value: u32| select(0, value, here.occupancy.alive() != 0);
    count(OPEN_GROUND, 1 - here.occupancy.wall());
    count(IN_NUTRIENT, here.ground.nutrient());
    count(IN_DETRITUS, here.ground.detritus());
    count(TOXIN, here.ground.toxin());
    count(POPULATION, living(1));
    count(HUNTERS, living(u32::from(here.traits.diet() >= HUNTER_DIET)));
    count(IN_CELLS, living(here.vitals.energy()));
    let (traits, physiology) =
        (Traits(living(here.traits.0)), Physiology(living(here.physiology.0)));
    for (nth, value) in (0..).zip(surveyed(traits, physiology)) {
        count(TRAIT_SUMS + nth, value);
        count(TRAIT_SQUARES + nth, value * value);
    }
}
