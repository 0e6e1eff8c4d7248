// One tick of one cell's life, on its packed words.

// A cell and the ground under it, after any adjustments.
struct CellState {
    occupancy: u32,
    vitals: u32,
    traits: u32,
    ground: u32,
    physiology: u32,
    environment: u32,
    upkeep: u32,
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

fn next_vitals(vitals_word: u32, budget: Balance, action: u32) -> u32 {
    return with_last_action(with_age(with_energy(vitals_word, budget.next_energy), budget.next_age), action);
}

// Runs one tick of a cell's life, apart from moving and dividing.
//
// What few cells do is behind branches, which most warps skip.
fn live(cell: CellState, intent: u32, passed: Exchange, drawn: u32) -> Outcome {
    let physiology = cell.physiology;
    let environment = cell.environment;
    var costs = cell.upkeep;

    let acted = act(intent, passed.attacked);
    let action = acted.action_taken;
    let flip = with_memory(0u, acted.memory_flip);
    var outcome = Outcome(cell.occupancy, cell.vitals ^ flip, cell.ground, SURVIVED, 0u, 0u, 0u);
    if action == REST {
        outcome.light = photosynthesis(cell.traits, physiology, environment, drawn);
    } else {
        costs += action_cost(intent);
        if action == FEED {
            outcome.uptake = mouthful(cell.traits, cell.ground, physiology, drawn);
            outcome.ground -= with_nutrient(0u, outcome.uptake);
        } else if action == SECRETE {
            outcome.ground = with_toxin(cell.ground, next_toxin(cell.ground, SECRETE));
        } else if action >= MOVE {
            outcome.vitals = with_heading(outcome.vitals, direction_of(intent));
        }
    }
    let budget = balance(
        cell.vitals,
        passed.received,
        passed.bitten,
        passed.given,
        passed.digested,
        outcome.light,
        outcome.uptake,
        costs,
        drawn,
    );
    outcome.vitals = next_vitals(outcome.vitals, budget, action);
    outcome.heat = budget.spent;

    if may_leave_remains(
        cell.vitals,
        cell.ground,
        physiology,
        environment,
        budget.cannot_pay,
        passed.devoured,
        passed.eaten,
        drawn,
    ) {
        let end = fate(
            cell.vitals,
            cell.ground,
            physiology,
            environment,
            budget.cannot_pay,
            passed.devoured,
            passed.eaten,
            passed.digested,
            budget.next_energy,
            drawn,
        );
        outcome.death = end.cause_of_death;
        outcome.ground = with_detritus(outcome.ground, end.next_detritus);
        outcome.heat += end.spilled;
        outcome.occupancy = select(outcome.occupancy, 0u, end.dies);
    }
    return outcome;
}

// `live` without a branch, for a cell that rests or feeds and is not aimed at. Its outcome holds only
// if it says that the cell survives.
fn live_quietly(cell: CellState, intent: u32, drawn: u32) -> Outcome {
    let acted = act(intent, false);
    let feeds = acted.action_taken == FEED;
    let light = select(photosynthesis(cell.traits, cell.physiology, cell.environment, drawn), 0u, feeds);
    let uptake = select(0u, mouthful(cell.traits, cell.ground, cell.physiology, drawn), feeds);
    let costs = cell.upkeep + select(action_cost(with_action(0u, REST)), action_cost(with_action(0u, FEED)), feeds);
    let budget = balance(cell.vitals, 0u, 0u, 0u, 0u, light, uptake, costs, drawn);
    let may_die = may_leave_remains(cell.vitals, cell.ground, cell.physiology, cell.environment, budget.cannot_pay, false, 0u, drawn);
    return Outcome(
        cell.occupancy,
        next_vitals(cell.vitals ^ with_memory(0u, acted.memory_flip), budget, acted.action_taken),
        cell.ground - with_nutrient(0u, uptake),
        SURVIVED + u32(may_die),
        light,
        uptake,
        budget.spent,
    );
}
