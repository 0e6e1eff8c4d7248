//! Counting what is there. A census is a survey that also frees the slots of extinct species.

use super::metabolism::Resident;
use super::tally::*;
use crate::twin::constants;

constants! { constants_wgsl:
    /// From this diet on, a cell is better at hunting than at anything else.
    HUNTER_DIET = 67;
}

/// Adds one position to the survey.
#[inline(always)]
pub fn survey_position(here: Resident, tallies: &mut Tallies) {
    tallies.count(WALLS, here.occupancy.wall());
    tallies.count(IN_NUTRIENT, here.ground.nutrient());
    tallies.count(IN_DETRITUS, here.ground.detritus());
    tallies.count(TOXIN, here.ground.toxin());
    if here.occupancy.alive() == 0 {
        return;
    }
    tallies.count(POPULATION, 1);
    tallies.count(HUNTERS, u32::from(here.traits.diet() >= HUNTER_DIET));
    tallies.count(IN_CELLS, here.vitals.energy());
    let surveyed: [u32; SURVEYED_TRAITS as usize] = [
        here.traits.diet(),
        here.traits.armour(),
        here.traits.optimum(),
        here.physiology.resistance(),
        here.physiology.immunity(),
        here.physiology.affinity(),
        here.physiology.growth(),
    ];
    for (nth, value) in (0..).zip(surveyed) {
        tallies.count(TRAIT_SUMS + nth, value);
        tallies.count(TRAIT_SQUARES + nth, value * value);
    }
}
