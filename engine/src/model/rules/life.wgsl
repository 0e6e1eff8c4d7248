// One tick of one cell's life: it gains energy, pays its costs, ages, and may die.

// The energy that passed between a cell and its neighbours.
struct Exchange {
    // A gift from a neighbour.
    received: u32,
    // Lost to an attacker.
    bitten: u32,
    // A gift to a neighbour.
    given: u32,
    // Taken from prey.
    eaten: u32,
    // The part of what it ate that it gains. The rest is detritus.
    digested: u32,
    // An attack won this position, and cancels the cell's action.
    attacked: bool,
    // The attack took all that the cell had.
    devoured: bool,
    // The cell's own aimed action won its target.
    won: bool,
}

// The cell and its ground after the tick, and the energy that it took in and lost.
struct Outcome {
    occupancy: u32,
    vitals: u32,
    ground: u32,
    // The tally of its cause of death, or `SURVIVED`.
    death: u32,
    light: u32,
    uptake: u32,
    heat: u32,
}

// Runs one tick of a cell's life, apart from moving and dividing. It pays for its action even if
// that lost or was cancelled.
//
// What few cells do is behind branches, which most warps skip.
fn live(cell: CellState, intent: u32, exchange: Exchange, environment: u32, drawn: u32) -> Outcome {
    let action = select(action_of(intent), IDLE, exchange.attacked);
    let flip = with_memory(0u, select(toggle_of(intent), 0u, exchange.attacked));
    var outcome = Outcome(cell.occupancy, cell.vitals ^ flip, cell.ground, SURVIVED, 0u, 0u, 0u);
    var upkeep_and_action = upkeep(cell, environment);
    if action == REST {
        outcome.light = round_randomly(photosynthesis(cell, environment), drawn);
    } else {
        upkeep_and_action += action_cost(action_of(intent));
        if action == FEED {
            outcome.uptake = mouthful(cell, drawn);
            outcome.ground -= with_nutrient(0u, outcome.uptake);
        } else if action == SECRETE {
            outcome.ground = with_toxin(cell.ground, min(toxin_of(cell.ground) + rates.secretion, MAX_TOXIN));
        } else if action >= MOVE {
            outcome.vitals = with_heading(outcome.vitals, direction_of(intent));
        }
    }
    let kept = energy_of(cell.vitals) - exchange.bitten - exchange.given;
    let income = kept + exchange.received + exchange.digested + outcome.light + outcome.uptake;
    let cost = round_randomly(upkeep_and_action, drawn);
    let energy = min(income - min(cost, income), rates.capacity);
    let age = min(age_of(cell.vitals) + 1u, MAX_AGE);
    outcome.vitals = with_last_action(with_age(with_energy(outcome.vitals, energy), age), action);
    outcome.heat = income - energy;

    let hazard = hazards(cell, environment);
    let roll = drawn >> (32u - HAZARD_BITS);
    if (roll < hazard.w) | (cost > income) | exchange.devoured | (exchange.eaten != 0u) {
        let starved = (cost > income) & (rates.starvation != 0u);
        outcome.death = cause_of_death(hazard, roll, starved, exchange.devoured & (rates.predation != 0u));
        let dead = outcome.death != SURVIVED;
        // A dead cell's energy, and the undigested part of a bite, become detritus.
        let remains = detritus_of(cell.ground) + (exchange.eaten - exchange.digested) + select(0u, energy, dead);
        outcome.ground = with_detritus(outcome.ground, min(remains, MAX_DETRITUS));
        outcome.heat += remains - min(remains, MAX_DETRITUS);
        outcome.occupancy = select(outcome.occupancy, 0u, dead);
    }
    return outcome;
}
