// One cell's tick: what it takes in, what it pays, and whether it dies.

// A cell and the ground under it.
struct Resident {
    occupancy: u32,
    vitals: u32,
    traits: u32,
    ground: u32,
    physiology: u32,
}

// What passed between a cell and its neighbours.
struct Exchange {
    gained: u32,
    lost: u32,
    // The part of a bite that the attacker does not digest.
    droppings: u32,
    // An attack won this position, and cancels the cell's action.
    struck: bool,
    // The attack took all that the cell had.
    devoured: bool,
}

// The cell's words after its tick, and the energy that flowed.
struct Outcome {
    occupancy: u32,
    vitals: u32,
    ground: u32,
    // The tally of its cause, or SURVIVED.
    death: u32,
    light: u32,
    uptake: u32,
    heat: u32,
}

fn gap(a: u32, b: u32) -> u32 {
    return u32(abs(i32(a) - i32(b)));
}

// The fine amount that a resting cell takes from the light.
fn photosynthesis(cell: Resident, weather: u32) -> u32 {
    let vigour = (PERCENT - diet_of(cell.traits)) * growth_of(cell.physiology);
    return (vigour * ((rates.light * light_of(weather)) >> 8u)) >> VIGOUR_SHIFT;
}

// A feeding cell catches a mouthful with Monod's probability, which needs no division.
fn mouthful(cell: Resident, drawn: u32) -> u32 {
    let pull = nutrient_of(cell.ground) * affinity_of(cell.physiology);
    let caught = ((((drawn * GOLDEN) >> 21u) * (pull + rates.half_saturation)) >> 11u) < pull;
    let skill = PERCENT - gap(diet_of(cell.traits), PERCENT / 2u);
    let size = round_fine((skill * growth_of(cell.physiology) * rates.mouthful) >> VIGOUR_SHIFT, drawn);
    return select(0u, min(size, nutrient_of(cell.ground)), caught);
}

// The fine cost of being this cell, here, for a tick.
fn upkeep(cell: Resident, weather: u32) -> u32 {
    // The sign goes when it is squared.
    let mismatch = optimum_of(cell.traits) - temperature_of(weather);
    return rates.upkeep
        + rates.diet_cost * diet_of(cell.traits)
        + rates.armour_cost * armour_of(cell.traits)
        + rates.mismatch_cost * mismatch * mismatch
        + rates.resistance_cost * resistance_of(cell.physiology)
        + rates.immunity_cost * immunity_of(cell.physiology)
        + rates.affinity_cost * affinity_of(cell.physiology)
        + rates.growth_cost * growth_of(cell.physiology);
}

fn action_cost(action: u32) -> u32 {
    let solitary = select(select(0u, rates.feed_cost, action == FEED), rates.secrete_cost, action == SECRETE);
    let entering = select(rates.move_cost, rates.divide_cost, action == DIVIDE);
    let touching = select(rates.share_cost, rates.attack_cost, action == ATTACK);
    return select(solitary, select(entering, touching, action >= SHARE), action >= MOVE);
}

// The hazards add, and one draw decides both whether the cell dies and of which.
fn hazard(cell: Resident, weather: u32, drawn: u32) -> u32 {
    let exposure = toxin_of(cell.ground) * (PERCENT - immunity_of(cell.physiology));
    let excess = u32(clamp(overdose(weather, cell.physiology), 0, i32(rates.dose_ramp)));
    let by_chance = rates.background_hazard;
    let by_age = by_chance + select(0u, rates.age_hazard, age_of(cell.vitals) >= rates.lifespan);
    let by_antibiotic = by_age + excess * rates.antibiotic_hazard;
    let by_toxin = by_antibiotic + min(exposure * rates.toxin_hazard, CERTAIN);
    let fate = drawn >> (32u - HAZARD_BITS);
    var death = select(SURVIVED, DIED_OF_TOXIN, fate < by_toxin);
    death = select(death, DIED_OF_ANTIBIOTIC, fate < by_antibiotic);
    death = select(death, DIED_OF_AGE, fate < by_age);
    return select(death, DIED_BY_CHANCE, fate < by_chance);
}

// Lives one tick in place. A cell pays for its action even if it was cancelled or lost.
fn live(cell: Resident, intent: u32, exchange: Exchange, weather: u32, drawn: u32) -> Outcome {
    let done = select(action_of(intent), IDLE, exchange.struck);
    let light = select(0u, round_fine(photosynthesis(cell, weather), drawn), done == REST);
    let uptake = select(0u, mouthful(cell, drawn), done == FEED);
    let income = energy_of(cell.vitals) - exchange.lost + exchange.gained + light + uptake;
    let cost = round_fine(upkeep(cell, weather) + action_cost(action_of(intent)), drawn);
    let energy = min(income - min(cost, income), rates.capacity);

    var death = hazard(cell, weather, drawn);
    death = select(death, DIED_OF_STARVATION, (cost > income) & (rates.starvation != 0u));
    death = select(death, DIED_OF_ATTACK, exchange.devoured & (rates.predation != 0u));
    let dead = death != SURVIVED;

    let remains = detritus_of(cell.ground) + exchange.droppings + select(0u, energy, dead);
    let detritus = min(remains, MAX_DETRITUS);
    let toxin = min(toxin_of(cell.ground) + select(0u, rates.secretion, done == SECRETE), MAX_TOXIN);
    let nutrient = nutrient_of(cell.ground) - uptake;
    let memory = memory_of(cell.occupancy) ^ select(toggle_of(intent), 0u, exchange.struck);
    let age = min(age_of(cell.vitals) + 1u, MAX_AGE);
    return Outcome(
        select(with_memory(cell.occupancy, memory), 0u, dead),
        with_last_action(with_age(with_energy(cell.vitals, energy), age), done),
        with_toxin(with_detritus(with_nutrient(0u, nutrient), detritus), toxin),
        death,
        light,
        uptake,
        (income - energy) + (remains - detritus),
    );
}
