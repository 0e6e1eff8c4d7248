//! Whether a cell dies in this tick, and of what cause.
//!
//! `live` calls these once it knows the cell's energy. It then empties a dead cell's position,
//! and turns what the cell held into detritus. See `life.rs`. A command kills in `edit.rs`.

use super::environment::dose_over_mic;
use super::metabolism::CellState;
use super::tally::*;
use crate::common::wgsl::select;
use crate::model::layout::{Environment, PERCENT};
use crate::model::rates::{CERTAIN, Rates};

/// The cumulative chances of death from each hazard: background, age, antibiotic and toxin. One
/// draw against them decides both whether the cell dies and of what.
#[inline(always)]
pub fn hazards(rates: &Rates, cell: CellState, environment: Environment) -> [u32; 4] {
    let exposure = cell.ground.toxin() * (PERCENT - cell.physiology.immunity());
    let excess = dose_over_mic(environment.dose(), cell.physiology)
        .max(0)
        .min(rates.dose_ramp as i32) as u32;
    let by_background = rates.background_hazard;
    let by_age = by_background + select(0, rates.age_hazard, cell.vitals.age() >= rates.lifespan);
    let by_antibiotic = by_age + excess * rates.antibiotic_hazard;
    [
        by_background,
        by_age,
        by_antibiotic,
        by_antibiotic + (exposure * rates.toxin_hazard).min(CERTAIN),
    ]
}

/// The tally of the cell's cause of death, or [`SURVIVED`]. An attack comes first, then starvation,
/// then the hazards.
#[inline(always)]
pub fn cause_of_death(hazard: [u32; 4], roll: u32, starved: bool, killed: bool) -> u32 {
    let mut death = select(SURVIVED, DIED_OF_TOXIN, roll < hazard[3]);
    death = select(death, DIED_OF_ANTIBIOTIC, roll < hazard[2]);
    death = select(death, DIED_OF_AGE, roll < hazard[1]);
    death = select(death, DIED_BY_CHANCE, roll < hazard[0]);
    select(select(death, DIED_OF_STARVATION, starved), DIED_OF_ATTACK, killed)
}
