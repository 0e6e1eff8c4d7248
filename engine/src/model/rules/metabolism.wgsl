// What a cell takes in from the light and the ground, and what it pays.

// A cell and the ground under it.
struct CellState {
    occupancy: u32,
    vitals: u32,
    traits: u32,
    ground: u32,
    physiology: u32,
}

fn saturating_sub(a: u32, b: u32) -> u32 {
    return u32(max(i32(a) - i32(b), 0));
}

// An intake in fixed point. `efficiency` is skill × growth, and `rate` is per point of each.
fn intake(efficiency: u32, rate: u32) -> u32 {
    return (efficiency * rate + (rates.dither.y >> (FRACTION_BITS - INTAKE_EXTRA_BITS))) >> INTAKE_EXTRA_BITS;
}

// The energy that a resting cell takes from the light, in fixed point.
fn photosynthesis(cell: CellState, environment: u32) -> u32 {
    let efficiency = saturating_sub(GROUND_DIET, diet_of(cell.traits)) * growth_of(cell.physiology);
    return intake(efficiency, (rates.light * light_of(environment) + (rates.dither.x >> 8u)) >> 8u);
}

// The nutrient that a feeding cell takes. It catches a mouthful with Monod's probability, tested in
// a form that needs no division.
fn mouthful(cell: CellState, drawn: u32) -> u32 {
    let attraction = nutrient_of(cell.ground) * affinity_of(cell.physiology);
    let total = attraction + rates.half_saturation;
    // Only 11 bits of the draw fit in the product, so the dither supplies 11 lower ones.
    let low_bits = ((rates.dither.z >> 5u) * total) >> 11u;
    let caught = ((((drawn * GOLDEN_RATIO) >> 21u) * total + low_bits) >> 11u) < attraction;
    let skill = min(diet_of(cell.traits), saturating_sub(HUNTER_DIET, diet_of(cell.traits)));
    let size = round_randomly(intake(skill * growth_of(cell.physiology), rates.mouthful), drawn);
    return select(0u, min(size, nutrient_of(cell.ground)), caught);
}

// Upkeep for one tick, in fixed point.
fn upkeep(cell: CellState, environment: u32) -> u32 {
    // A negative difference wraps, but its square is still right.
    let mismatch = optimum_of(cell.traits) - temperature_of(environment);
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
    let transferring = select(rates.share_cost, rates.attack_cost, action == ATTACK);
    return select(solitary, select(entering, transferring, action >= SHARE), action >= MOVE);
}
