// The first pass: each cell senses, follows the first rule that holds, and aims.
//
// A thread walks a quad down a tile, so each row of surfaces is read once and used three times.

var<storage, read> occupancy: array<vec4<u32>>;
var<storage, read> vitals: array<vec4<u32>>;
var<storage, read> traits: array<vec4<u32>>;
var<storage, read> ground: array<vec4<u32>>;
var<storage, read> species: array<Species>;
// A byte of intent for each position, then a byte of amount for each.
var<storage, read_write> intents: array<u32>;

fn flag(holds: bool, bit: u32) -> u32 {
    return select(0u, 1u << bit, holds);
}

// The facts that compare a sense with one of the genome's thresholds.
fn senses(thresholds: vec4<u32>, own: u32, underfoot: u32, near: Near, weather: u32, whim: u32) -> u32 {
    let light = light_of(weather) / (FULL_LEVEL / PERCENT);
    let luck = 1u + below(PERCENT, whim);
    let low = vec4(energy_of(own), age_of(own), nutrient_of(underfoot), light);
    let high = vec4(energy_of(own), countOneBits(near.cells), toxin_of(underfoot), luck);
    // Two comparisons to a subtraction: a half keeps its top bit unless the sense is above.
    let above = ~((thresholds | vec4(0x80008000u)) - (low + high * 0x10000u)) & vec4(0x80008000u);
    let bits = above >> vec4(15u, 13u, 11u, 9u);
    let halves = bits.x | bits.y | bits.z | bits.w;
    return (halves | (halves >> 15u)) & 255u;
}

// Division waits on chance. Growth raises it, and an antibiotic brings it to zero at the MIC.
fn ready_to_divide(physiology: u32, weather: u32, whim: u32) -> bool {
    let ramp = i32(rates.dose_ramp);
    let exposure = u32(clamp(overdose(weather, physiology) + ramp, 0, ramp));
    let spared = 256u - ((exposure * rates.inhibition) >> FINE_BITS);
    let chance = (((rates.division_chance * growth_of(physiology)) >> 8u) * spared) >> 8u;
    return (whim >> 16u) < chance;
}

// Every need that a rule could have and that is not met, were no sense above its threshold.
fn circumstances(cell: u32, own: u32, underfoot: u32, physiology: u32, near: Near, weather: u32, whim: u32) -> u32 {
    let energy = energy_of(own);
    let space = near.space != 0u;
    let prey = near.prey != 0u;
    let ready = ready_to_divide(physiology, weather, whim);
    let facts = flag(space, SPACE_NEARBY)
        | flag(prey, PREY_NEARBY)
        | flag(near.cells != near.kin, STRANGER_NEARBY)
        | (memory_of(cell) << MEMORY_SET);
    let possible = flag(nutrient_of(underfoot) != 0u, DEED_SHIFT + FEED)
        | flag(true, DEED_SHIFT + SECRETE)
        | flag(space, DEED_SHIFT + MOVE)
        | flag(space & ready & (energy >= rates.division_energy), DEED_SHIFT + DIVIDE)
        | flag((near.kin != 0u) & (energy != 0u), DEED_SHIFT + SHARE)
        | flag(prey & (energy < rates.satiation), DEED_SHIFT + ATTACK);
    return ~with_toggles(with_turns(with_unwanted(facts | possible, wanted_of(~facts)), 1u), 1u);
}

fn first_of(rules: vec4<u32>, unmet: u32, otherwise: u32) -> u32 {
    let holds = (rules & vec4(unmet)) == vec4(0u);
    return select(select(select(select(otherwise, rules.w, holds.w), rules.z, holds.z), rules.y, holds.y), rules.x, holds.x);
}

// The first rule whose needs are all met, or rest.
fn first_rule(cell: u32, own: u32, underfoot: u32, near: Near, weather: u32, position: u32) -> u32 {
    let genome = &species[slot_of(cell)];
    let whim = draw(FOR_WHIM, position);
    let above = senses(genome.thresholds, own, underfoot, near, weather, whim);
    let unmet = circumstances(cell, own, underfoot, genome.physiology, near, weather, whim) ^ (above * BOTH_WAYS);
    return first_of(genome.rules[0], unmet, first_of(genome.rules[1], unmet, 0u));
}

// The intent of a rule, before any aiming.
fn intend(rule: u32) -> u32 {
    return with_toggle(with_action(0u, action_in(rule)), toggles_of(rule));
}

// Energy that an attack takes. Diet sharpens it, armour blunts it, and sparse prey find cover.
fn bite(attacker: u32, victim: u32, near: Near) -> u32 {
    let strength = (rates.bite_base + rates.bite_per_diet * diet_of(attacker)) >> 8u;
    let exposed = 256u - ((rates.cover * (8u - countOneBits(near.prey))) >> 8u);
    return (strength * exposed * (PERCENT - armour_of(victim)) / PERCENT) >> FINE_BITS;
}

// Picks the neighbour that an aimed action goes to, and the amount of a bite or a gift.
fn aim(at: vec2<u32>, rule: u32, heading: u32, near: Near) -> vec2<u32> {
    let action = action_in(rule);
    let options = select(select(near.space, near.kin, action == SHARE), near.prey, action == ATTACK);
    let drawn = draw(FOR_AIM, position_at(at));
    let straight_on = action == MOVE && turns_of(rule) == 0u && ((options >> heading) & 1u) != 0u;
    let direction = select(pick(options, drawn), heading, straight_on);
    // A diagonal step is longer. Were it as quick, colonies would grow square.
    if (direction & 1u) != 0u && (drawn >> 16u) >= rates.diagonal_chance {
        return vec2(with_action(intend(rule), REST), 0u);
    }
    let here = index_at(at);
    var amount = 0u;
    if action == SHARE {
        amount = min(rates.gift, energy_of(vitals[here / 4u][here % 4u]));
    } else if action == ATTACK {
        let there = index_at(neighbour(at, direction));
        let taken = bite(traits[here / 4u][here % 4u], traits[there / 4u][there % 4u], near);
        amount = min(taken, energy_of(vitals[there / 4u][there % 4u]));
    }
    return vec2(with_direction(intend(rule), direction), amount);
}

// The intents and amounts of the quad that starts at `at`.
fn plan_quad(at: vec2<u32>, cells: vec4<u32>, surfaces: u32, ring: Ring, weather: u32) -> vec2<u32> {
    let quad = index_at(at) / 4u;
    let own = vitals[quad];
    let underfoot = ground[quad];
    let inherited = traits[quad];
    let keys = quad_of(vec4(key_of(inherited.x), key_of(inherited.y), key_of(inherited.z), key_of(inherited.w)));
    let near = look(ring, surfaces, keys);
    let position = position_at(at);
    let rules = vec4(
        first_rule(cells.x, own.x, underfoot.x, near_lane(near, 0u), weather, position),
        first_rule(cells.y, own.y, underfoot.y, near_lane(near, 1u), weather, position + 1u),
        first_rule(cells.z, own.z, underfoot.z, near_lane(near, 2u), weather, position + 2u),
        first_rule(cells.w, own.w, underfoot.w, near_lane(near, 3u), weather, position + 3u),
    );
    let living = ((surfaces & TOPS) >> 7u) * 255u;
    var plans = vec2(quad_of(vec4(intend(rules.x), intend(rules.y), intend(rules.z), intend(rules.w))) & living, 0u);

    // Few cells aim, so one loop over those that do costs less than a branch for each lane.
    var aiming = plans.x & (AIMED * EACH);
    while aiming != 0u {
        let lane = firstLeadingBit(aiming) / 8u;
        let others = ~(255u << (8u * lane));
        let aimed = aim(at + vec2(lane, 0u), rules[lane], heading_of(cells[lane]), near_lane(near, lane));
        plans = (plans & vec2(others)) | (aimed << vec2(8u * lane));
        aiming &= others;
    }
    return plans;
}

struct Line {
    cells: vec4<u32>,
    surfaces: Row,
}

// The row before, at or after `y`, for `step` 0, 1 or 2.
fn read_line(strip: Strip, y: u32, step: u32) -> Line {
    let row = along(y, step, world.height);
    let start = row * (world.pitch / 4u);
    let cells = occupancy[start + strip.x / 4u];
    let west = occupancy[start + strip.west_x / 4u][strip.west_x % 4u] >> SURFACE_SHIFT;
    let east = occupancy[start + strip.east_x / 4u][strip.east_x % 4u] >> SURFACE_SHIFT;
    if world.walled != 0u && row + 1u != y + step {
        return Line(cells, Row(SURFACE_WALL * EACH, SURFACE_WALL * EACH, SURFACE_WALL * EACH));
    }
    return Line(cells, row_of(
        strip,
        select(west, SURFACE_WALL, strip.west_walled),
        quad_of(cells >> vec4(SURFACE_SHIFT)),
        select(east, SURFACE_WALL, strip.east_walled),
    ));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let corner = id.xy * vec2(4u, TILE_ROWS);
    if corner.x >= world.width {
        return;
    }
    let strip = strip_at(corner.x);
    let weather = weather_at(corner);
    var north = read_line(strip, corner.y, 0u).surfaces;
    var middle = read_line(strip, corner.y, 1u);
    for (var y = corner.y; y < min(corner.y + TILE_ROWS, world.height); y++) {
        let at = vec2(corner.x, y);
        let south = read_line(strip, y, 2u);
        var plans = vec2(0u);
        if (middle.surfaces.centre & TOPS) != 0u {
            let ring = ring_of(north, middle.surfaces, south.surfaces);
            plans = plan_quad(at, middle.cells, middle.surfaces.centre, ring, weather);
        }
        intents[index_at(at) / 4u] = plans.x;
        intents[(world.padded_area + index_at(at)) / 4u] = plans.y;
        north = middle.surfaces;
        middle = south;
    }
}
