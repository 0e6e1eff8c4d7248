// One tick of one cell's life, on its packed words.

// What a scenario's adjustments put in place of a cell's own words. Each is zero if there is none.
struct Adjusted {
    physiology: u32,
    environment: u32,
    upkeep: u32,
}

// A cell and the ground under it.
struct CellState {
    occupancy: u32,
    vitals: u32,
    traits: u32,
    ground: u32,
    physiology: u32,
    adjusted: Adjusted,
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

// Runs one tick of a cell's life, apart from moving and dividing.
//
// What few cells do is behind branches, which most warps skip.
fn live(cell: CellState, intent: u32, passed: Exchange, map_levels: u32, drawn: u32) -> Outcome {
    let physiology = select(cell.physiology, cell.adjusted.physiology, HAS_ADJUSTED_PHYSIOLOGY);
    let environment = select(map_levels, cell.adjusted.environment, HAS_ADJUSTED_ENVIRONMENT);
    var costs = select(upkeep(cell.traits, physiology, environment), cell.adjusted.upkeep, HAS_ADJUSTED_UPKEEP);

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
    outcome.vitals = with_last_action(with_age(with_energy(outcome.vitals, budget.next_energy), budget.next_age), action);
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
