//! Whether a cell dies in this tick, and of what cause.
//!
//! `live` calls these once it knows the cell's energy. It then empties a dead cell's position,
//! and turns what the cell held into detritus. See `life.rs`. A command kills in `edit.rs`.

use super::metabolism::Resident;
use super::tally::*;
use super::weather::overdose;
use crate::common::wgsl::select;
use crate::model::layout::{PERCENT, Weather};
use crate::model::rates::{CERTAIN, Rates};

/// The hazards add, and one draw decides both whether the cell dies and of which. These are the
/// running totals: chance, age, antibiotic and toxin.
#[inline(always)]
pub fn hazards(rates: &Rates, cell: Resident, weather: Weather) -> [u32; 4] {
    let exposure = cell.ground.toxin() * (PERCENT - cell.physiology.immunity());
    let excess =
        overdose(weather.dose(), cell.physiology).max(0).min(rates.dose_ramp as i32) as u32;
    let by_chance = rates.background_hazard;
    let by_age = by_chance + select(0, rates.age_hazard, cell.vitals.age() >= rates.lifespan);
    let by_antibiotic = by_age + excess * rates.antibiotic_hazard;
    [by_chance, by_age, by_antibiotic, by_antibiotic + (exposure * rates.toxin_hazard).min(CERTAIN)]
}

/// CAUSE
#[inline(always)]
pub fn cause_of_death(hazard: [u32; 4], fate: u32, starved: bool, killed: bool) -> u32 {
    let mut death = select(SURVIVED, DIED_OF_TOXIN, fate < hazard[3]);
    death = select(death, DIED_OF_ANTIBIOTIC, fate < hazard[2]);
    death = select(death, DIED_OF_AGE, fate < hazard[1]);
    death = select(death, DIED_BY_CHANCE, fate < hazard[0]);
    select(select(death, DIED_OF_STARVATION, starved), DIED_OF_ATTACK, killed)
}
