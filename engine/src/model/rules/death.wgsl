// Whether a cell dies in this tick, and of what cause.
//
// `live` calls these once it knows the cell's energy. It then empties a dead cell's position,
// and turns what the cell held into detritus. See `life.wgsl`. A command kills in `edit.wgsl`.

// The cumulative chances of death from each hazard: background, age, antibiotic and toxin. One draw
// against them decides both whether the cell dies and of what.
fn hazards(cell: CellState, environment: u32) -> vec4<u32> {
    let exposure = toxin_of(cell.ground) * (PERCENT - immunity_of(cell.physiology));
    let excess = u32(clamp(dose_over_mic(dose_of(environment), cell.physiology), 0, i32(rates.dose_ramp)));
    let by_background = rates.background_hazard;
    let by_age = by_background + select(0u, rates.age_hazard, age_of(cell.vitals) >= rates.lifespan);
    let by_antibiotic = by_age + excess * rates.antibiotic_hazard;
    return vec4(by_background, by_age, by_antibiotic, by_antibiotic + min(exposure * rates.toxin_hazard, CERTAIN));
}

// The tally of the cell's cause of death, or `SURVIVED`. An attack comes first, then starvation,
// then the hazards.
fn cause_of_death(hazard: vec4<u32>, roll: u32, starved: bool, killed: bool) -> u32 {
    var death = select(SURVIVED, DIED_OF_TOXIN, roll < hazard.w);
    death = select(death, DIED_OF_ANTIBIOTIC, roll < hazard.z);
    death = select(death, DIED_OF_AGE, roll < hazard.y);
    death = select(death, DIED_BY_CHANCE, roll < hazard.x);
    return select(select(death, DIED_OF_STARVATION, starved), DIED_OF_ATTACK, killed);
}
