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
    received: u32,
    bitten: u32,
    given: u32,
    eaten: u32,
    // The part of what it ate that it gains. The rest is detritus.
    digested: u32,
    // An attack won this position, and cancels the cell's action.
    struck: bool,
    // The attack took all that the cell had.
    devoured: bool,
    // The cell's own aimed action won its target.
    won: bool,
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

fn surplus(a: u32, b: u32) -> u32 {
    return u32(max(i32(a) - i32(b), 0));
}

// A fine intake, for a rate that is given for one point each of skill and growth.
fn by_vigour(vigour: u32, rate: u32) -> u32 {
    return (vigour * rate + (rates.dither.y >> (FINE_BITS - VIGOUR_SHIFT))) >> VIGOUR_SHIFT;
}

// The fine amount that a resting cell takes from the light.
fn photosynthesis(cell: Resident, weather: u32) -> u32 {
    let vigour = surplus(GROUND_DIET, diet_of(cell.traits)) * growth_of(cell.physiology);
    return by_vigour(vigour, (rates.light * light_of(weather) + (rates.dither.x >> 8u)) >> 8u);
}

// A feeding cell catches a mouthful with Monod's probability, which needs no division.
fn mouthful(cell: Resident, drawn: u32) -> u32 {
    let pull = nutrient_of(cell.ground) * affinity_of(cell.physiology);
    let total = pull + rates.half_saturation;
    // The product has room for 11 bits of the draw, and the tick supplies 11 more below them.
    let beneath = ((rates.dither.z >> 5u) * total) >> 11u;
    let caught = ((((drawn * GOLDEN) >> 21u) * total + beneath) >> 11u) < pull;
    let skill = min(diet_of(cell.traits), surplus(HUNTER_DIET, diet_of(cell.traits)));
    let size = round_fine(by_vigour(skill * growth_of(cell.physiology), rates.mouthful), drawn);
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

// The hazards add, and one draw decides both whether the cell dies and of which. These are the
// running totals: chance, age, antibiotic and toxin.
fn hazards(cell: Resident, weather: u32) -> vec4<u32> {
    let exposure = toxin_of(cell.ground) * (PERCENT - immunity_of(cell.physiology));
    let excess = u32(clamp(overdose(dose_of(weather), cell.physiology), 0, i32(rates.dose_ramp)));
    let by_chance = rates.background_hazard;
    let by_age = by_chance + select(0u, rates.age_hazard, age_of(cell.vitals) >= rates.lifespan);
    let by_antibiotic = by_age + excess * rates.antibiotic_hazard;
    return vec4(by_chance, by_age, by_antibiotic, by_antibiotic + min(exposure * rates.toxin_hazard, CERTAIN));
}

fn cause_of_death(hazard: vec4<u32>, fate: u32, starved: bool, killed: bool) -> u32 {
    var death = select(SURVIVED, DIED_OF_TOXIN, fate < hazard.w);
    death = select(death, DIED_OF_ANTIBIOTIC, fate < hazard.z);
    death = select(death, DIED_OF_AGE, fate < hazard.y);
    death = select(death, DIED_BY_CHANCE, fate < hazard.x);
    return select(select(death, DIED_OF_STARVATION, starved), DIED_OF_ATTACK, killed);
}

// Lives one tick in place. A cell pays for its action even if it was cancelled or lost.
//
// What few cells do is behind branches, which most warps skip.
fn live(cell: Resident, intent: u32, exchange: Exchange, weather: u32, drawn: u32) -> Outcome {
    let done = select(action_of(intent), IDLE, exchange.struck);
    let flip = with_memory(0u, select(toggle_of(intent), 0u, exchange.struck));
    var outcome = Outcome(cell.occupancy, cell.vitals ^ flip, cell.ground, SURVIVED, 0u, 0u, 0u);
    var upkeep_and_action = upkeep(cell, weather);
    if done == REST {
        outcome.light = round_fine(photosynthesis(cell, weather), drawn);
    } else {
        upkeep_and_action += action_cost(action_of(intent));
        if done == FEED {
            outcome.uptake = mouthful(cell, drawn);
            outcome.ground -= with_nutrient(0u, outcome.uptake);
        } else if done == SECRETE {
            outcome.ground = with_toxin(cell.ground, min(toxin_of(cell.ground) + rates.secretion, MAX_TOXIN));
        } else if done >= MOVE {
            outcome.vitals = with_heading(outcome.vitals, direction_of(intent));
        }
    }
    let kept = energy_of(cell.vitals) - exchange.bitten - exchange.given;
    let income = kept + exchange.received + exchange.digested + outcome.light + outcome.uptake;
    let cost = round_fine(upkeep_and_action, drawn);
    let energy = min(income - min(cost, income), rates.capacity);
    let age = min(age_of(cell.vitals) + 1u, MAX_AGE);
    outcome.vitals = with_last_action(with_age(with_energy(outcome.vitals, energy), age), done);
    outcome.heat = income - energy;

    let hazard = hazards(cell, weather);
    let fate = drawn >> (32u - HAZARD_BITS);
    if (fate < hazard.w) | (cost > income) | exchange.devoured | (exchange.eaten != 0u) {
        let starved = (cost > income) & (rates.starvation != 0u);
        outcome.death = cause_of_death(hazard, fate, starved, exchange.devoured & (rates.predation != 0u));
        let dead = outcome.death != SURVIVED;
        let remains = detritus_of(cell.ground) + (exchange.eaten - exchange.digested) + select(0u, energy, dead);
        outcome.ground = with_detritus(outcome.ground, min(remains, MAX_DETRITUS));
        outcome.heat += remains - min(remains, MAX_DETRITUS);
        outcome.occupancy = select(outcome.occupancy, 0u, dead);
    }
    return outcome;
}
