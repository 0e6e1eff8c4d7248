// The first pass: each cell senses, follows the first rule that holds, and aims.
//
// A thread walks a quad down a tile, so each row of surfaces is read once and used three times.
// The few cells that aim then go through the queue.

var<storage, read> occupancy: array<vec4<u32>>;
var<storage, read> vitals: array<vec4<u32>>;
var<storage, read> traits: array<vec4<u32>>;
var<storage, read> ground: array<vec4<u32>>;
var<storage, read> species: array<Species>;
var<storage, read_write> intents: array<u32>;
// A byte of claim for each position, and then the bytes that this pass writes: the amounts.
var<storage, read_write> claims: array<atomic<u32>>;

// The intents of the tile's quads, until they are complete.
var<workgroup> planned: array<atomic<u32>, THREADS * TILE_ROWS>;

// The senses that a genome holds thresholds for, two to a word, in the order of the facts.
fn senses(own: u32, underfoot: u32, crowd: u32, weather: u32, whim: u32) -> vec4<u32> {
    let light = light_of(weather) / (FULL_LEVEL / PERCENT);
    let luck = 1u + below(PERCENT, whim);
    let low = vec4(energy_of(own), age_of(own), nutrient_of(underfoot), light);
    let high = vec4(energy_of(own), crowd, toxin_of(underfoot), luck);
    return low + high * 0x10000u;
}

// A bit for each sense that is above its threshold, which is when its half carries.
fn above(sensed: vec4<u32>, thresholds: vec4<u32>) -> u32 {
    let bits = ((sensed + 0x7fff7fffu - thresholds) & vec4(0x80008000u)) >> vec4(15u, 13u, 11u, 9u);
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

const_assert TOPS == EACH << ATTACK;

// A byte a lane: three facts about the neighbours, then from bit 4 the aimed actions they allow.
fn openings(near: Near, diets: u32) -> u32 {
    let armed = (diets + (0x80u - rates.attack_diet) * EACH) & TOPS;
    return near.space * (1u | (1u << MOVE) | (1u << DIVIDE))
        + ((near.prey * ((1u << (PREY_NEARBY - SPACE_NEARBY)) | (1u << ATTACK))) & (armed | ~TOPS))
        + near.stranger * (1u << (STRANGER_NEARBY - SPACE_NEARBY))
        + near.kin * (1u << SHARE);
}

// The actions that the cell's own state rules out.
fn hindrances(own: u32, underfoot: u32, ready: bool) -> u32 {
    let energy = energy_of(own);
    return select(1u << FEED, 0u, nutrient_of(underfoot) != 0u)
        | select(1u << DIVIDE, 0u, ready & (energy >= rates.division_energy))
        | select(1u << SHARE, 0u, energy != 0u)
        | select(1u << ATTACK, 0u, energy < rates.satiation);
}

fn first_of(rules: vec4<u32>, unmet: u32, otherwise: u32) -> u32 {
    let holds = (rules & vec4(unmet)) == vec4(0u);
    return select(select(select(select(otherwise, rules.w, holds.w), rules.z, holds.z), rules.y, holds.y), rules.x, holds.x);
}

// The first rule whose needs are all met, or rest.
fn first_rule(cell: u32, own: u32, underfoot: u32, open: u32, crowd: u32, weather: u32, position: u32) -> u32 {
    let genome = &species[slot_of(cell)];
    let whim = draw(FOR_WHIM, position);
    let facts = above(senses(own, underfoot, crowd, weather, whim), genome.thresholds)
        + ((open & 7u) << SPACE_NEARBY)
        + (memory_of(cell) << MEMORY_SET);
    let impossible = (~open & 0xf0u) | hindrances(own, underfoot, ready_to_divide(genome.physiology, weather, whim));
    let unmet = ((facts * BOTH_WAYS) ^ wanted_of(0xffffffffu)) | (impossible << DEED_SHIFT);
    return first_of(genome.rules[0], unmet, first_of(genome.rules[1], unmet, 0u));
}

// The intent of a rule, before any aiming. Until then its direction says whether a move turns.
fn intend(rule: u32) -> u32 {
    let action = action_in(rule);
    return with_toggle(with_action(turns_of(rule) & (action / MOVE), action), toggles_of(rule));
}

// Energy that an attack takes. Diet sharpens it, armour blunts it, and sparse prey find cover.
fn bite(attacker: u32, victim: u32, prey: u32) -> u32 {
    let strength = (rates.bite_base + rates.bite_per_diet * diet_of(attacker) * diet_of(attacker)) >> 8u;
    let exposed = 256u - ((rates.cover * (8u - countOneBits(prey))) >> 8u);
    return (strength * exposed * (PERCENT - armour_of(victim)) / PERCENT) >> FINE_BITS;
}

fn surface_at(index: u32) -> u32 {
    return occupancy[index / 4u][index % 4u] >> SURFACE_SHIFT;
}

// The surfaces around one cell, in the order of the compass.
fn ring_around(at: vec2<u32>) -> vec2<u32> {
    let west = along(at.x, 0u, world.width);
    let east = along(at.x, 2u, world.width);
    let north = along(at.y, 0u, world.height) * world.pitch;
    let middle = at.y * world.pitch;
    let south = along(at.y, 2u, world.height) * world.pitch;
    let ring = vec2(
        quad_of(vec4(surface_at(middle + east), surface_at(south + east), surface_at(south + at.x), surface_at(south + west))),
        quad_of(vec4(surface_at(middle + west), surface_at(north + west), surface_at(north + at.x), surface_at(north + east))),
    );
    if world.walled == 0u {
        return ring;
    }
    let outside = select(vec2(0u), vec2(0x0000ffffu, 0xff000000u), east == 0u)
        | select(vec2(0u), vec2(0xffffff00u, 0u), south == 0u)
        | select(vec2(0u), vec2(0xff000000u, 0x0000ffffu), at.x == 0u)
        | select(vec2(0u), vec2(0u, 0xffffff00u), at.y == 0u);
    return (ring & ~outside) | (vec2(SURFACE_WALL * EACH) & outside);
}

// Other threads own the other bytes of the word.
fn set_amount(index: u32, amount: u32) {
    let word = (world.padded_area + index) / 4u;
    atomicAnd(&claims[word], ~(255u << (8u * (index % 4u))));
    atomicOr(&claims[word], amount << (8u * (index % 4u)));
}

// Picks the neighbour that an aimed action goes to, and the amount of a bite or a gift.
fn aim(at: vec2<u32>, intent: u32) -> u32 {
    let here = index_at(at);
    let cell = occupancy[here / 4u][here % 4u];
    let inherited = traits[here / 4u][here % 4u];
    let action = action_of(intent);
    let options = options_for(action, ring_around(at), cell >> SURFACE_SHIFT, key_of(inherited));
    let drawn = draw(FOR_AIM, position_at(at));
    let straight_on = action == MOVE && direction_of(intent) == 0u && ((options >> heading_of(cell)) & 1u) != 0u;
    let direction = select(pick(options, drawn), heading_of(cell), straight_on);
    // A diagonal step is longer. Were it as quick, colonies would grow square.
    let diagonal_chance = select(rates.diagonal_chance, rates.diagonal_division, action == DIVIDE);
    if (direction & 1u) != 0u && (drawn >> 16u) >= diagonal_chance {
        return with_action(with_direction(intent, 0u), REST);
    }
    if action >= SHARE {
        let source = select(here, index_at(neighbour(at, direction)), action == ATTACK);
        let most = select(rates.gift, bite(inherited, traits[source / 4u][source % 4u], options), action == ATTACK);
        set_amount(here, min(most, energy_of(vitals[source / 4u][source % 4u])));
    }
    return with_direction(intent, direction);
}

// A quad's other three planes.
struct Quad {
    vitals: vec4<u32>,
    ground: vec4<u32>,
    traits: vec4<u32>,
}

// The intents of the quad that starts at `at`, before any aiming.
fn plan_quad(at: vec2<u32>, cells: vec4<u32>, quad: Quad, surfaces: u32, ring: Ring, weather: u32) -> u32 {
    let own = quad.vitals;
    let underfoot = quad.ground;
    let inherited = quad.traits;
    let keys = quad_of(vec4(key_of(inherited.x), key_of(inherited.y), key_of(inherited.z), key_of(inherited.w)));
    let diets = quad_of(vec4(diet_of(inherited.x), diet_of(inherited.y), diet_of(inherited.z), diet_of(inherited.w)));
    let near = look(ring, surfaces, keys);
    let open = lanes_of(openings(near, diets));
    let crowd = lanes_of(near.crowd);
    let position = position_at(at);
    let intended = quad_of(vec4(
        intend(first_rule(cells.x, own.x, underfoot.x, open.x, crowd.x, weather, position)),
        intend(first_rule(cells.y, own.y, underfoot.y, open.y, crowd.y, weather, position + 1u)),
        intend(first_rule(cells.z, own.z, underfoot.z, open.z, crowd.z, weather, position + 2u)),
        intend(first_rule(cells.w, own.w, underfoot.w, open.w, crowd.w, weather, position + 3u)),
    ));
    return intended & (((surfaces & TOPS) >> 7u) * 255u);
}

struct Line {
    cells: vec4<u32>,
    surfaces: Row,
}

// The row before, at or after `y`, for `step` 0, 1 or 2.
fn read_line(strip: Strip, y: u32, step: u32) -> Line {
    let row = along(y, step, world.height);
    let start = row * world.pitch;
    let cells = occupancy[(start + strip.x) / 4u];
    let outside = (world.walled != 0u) & (row + 1u != y + step);
    return Line(cells, row_of(
        strip,
        select(surface_at(start + strip.west_x), SURFACE_WALL, strip.west_walled | outside),
        select(quad_of(cells >> vec4(SURFACE_SHIFT)), SURFACE_WALL * EACH, outside),
        select(surface_at(start + strip.east_x), SURFACE_WALL, strip.east_walled | outside),
    ));
}

// Returns the marks of the cells that aim.
fn plan_strip(corner: vec2<u32>, rows: u32, thread: u32) -> u32 {
    let strip = strip_at(corner.x);
    let weather = weather_at(corner);
    var north = read_line(strip, corner.y, 0u).surfaces;
    var middle = read_line(strip, corner.y, 1u);
    var marks = 0u;
    for (var row = 0u; row < rows; row++) {
        let at = corner + vec2(0u, row);
        let lively = (middle.surfaces.centre & TOPS) != 0u;
        // All reads start before any is waited for. An empty quad reads the first, from the cache.
        let index = select(0u, index_at(at) / 4u, lively);
        let quad = Quad(vitals[index], ground[index], traits[index]);
        let south = read_line(strip, at.y, 2u);
        // Empty quads are planned too, since a branch here slows a full world by 2%.
        let intended = plan_quad(at, middle.cells, quad, middle.surfaces.centre, ring_of(north, middle.surfaces, south.surfaces), weather);
        atomicStore(&planned[row * THREADS + thread], intended);
        marks |= ((intended / AIMED) & EACH) << row;
        north = middle.surfaces;
        middle = south;
    }
    return marks;
}

fn aim_entry(tile: vec2<u32>, entry: Entry) {
    let quad = entry.nth * THREADS + entry.thread;
    let intent = lane_of(atomicLoad(&planned[quad]), entry.lane);
    let aimed = aim(tile + vec2(4u * entry.thread + entry.lane, entry.nth), intent);
    atomicXor(&planned[quad], (intent ^ aimed) << (8u * entry.lane));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_queue(thread);
    workgroupBarrier();
    let tile = vec2(group.x, tile_row(group, 0u)) * vec2(4u * THREADS, TILE_ROWS);
    let corner = tile + vec2(4u * thread, 0u);
    let rows = select(0u, min(TILE_ROWS, world.height - tile.y), corner.x < world.width);
    var marks = 0u;
    if rows != 0u {
        marks = plan_strip(corner, rows, thread);
    }
    var share = enqueue(marks, thread);
    workgroupBarrier();

    while remains_of(share) {
        aim_entry(tile, take(&share));
    }
    workgroupBarrier();

    for (var row = 0u; row < rows; row++) {
        intents[index_at(corner + vec2(0u, row)) / 4u] = atomicLoad(&planned[row * THREADS + thread]);
    }
}
