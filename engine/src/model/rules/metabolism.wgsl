// What a cell takes in from the light and the ground, and what it pays.

// A cell and the ground under it.
struct Resident {
    occupancy: u32,
    vitals: u32,
    traits: u32,
    ground: u32,
    physiology: u32,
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
