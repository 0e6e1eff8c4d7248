// The first pass: each cell senses, follows the first rule that holds, and aims.
//
// A thread walks a quad down half of a tile, so each row of surfaces is read once and used three
// times. The few cells that aim then go through the queue. After a longer walk, what they read
// again would have left the cache.

var<storage, read> occupancy: array<vec4<u32>>;
var<storage, read> vitals: array<vec4<u32>>;
var<storage, read> traits: array<vec4<u32>>;
var<storage, read> ground: array<vec4<u32>>;
var<storage, read> species: array<Species>;
var<storage, read_write> intents: array<u32>;
// A byte of claim for each position, and then the bytes that this pass writes: the amounts.
var<storage, read_write> claims: array<u32>;

const WALK = TILE_ROWS / 2u;
const QUADS_ACROSS = THREADS / 2u;

// The intents and amounts of the tile's quads, until they are complete.
var<workgroup> planned: array<atomic<u32>, THREADS * WALK>;
var<workgroup> amounts: array<atomic<u32>, THREADS * WALK>;

// The senses that a genome holds thresholds for, two to a word, in the order of the facts.
fn senses(own: u32, underfoot: u32, crowd: u32, light_level: u32, whim: u32) -> vec4<u32> {
    let light = light_level / (FULL_LEVEL / PERCENT);
    let luck = 1u + below(PERCENT, whim);
    let low = vec4(energy_of(own), age_of(own), nutrient_of(underfoot), light);
    let high = vec4(energy_of(own), crowd - 1u, toxin_of(underfoot), luck);
    return low + high * 0x10000u;
}

fn blend(a: u32, b: u32, from_b: u32) -> u32 {
    return (a & ~from_b) | (b & from_b);
}

const_assert MAX_ENERGY < (1u << 10u) && MAX_AGE < (1u << 12u) && MAX_NUTRIENT < (1u << 14u);

// A bit for each sense that is above its threshold.
//
// Its half then carries, which clears every bit from the sense's width to the 14th. So the four
// words can answer in bits 10, 12, 14 and 8, and merge with no shifts.
fn above(sensed: vec4<u32>, thresholds: vec4<u32>) -> u32 {
    const HALVES = 0x10001u;
    let sums = sensed + 0x7fffu * HALVES - thresholds;
    let merged = blend(blend(sums.x, sums.y, 0x1000u * HALVES), blend(sums.z, sums.w, 0x100u * HALVES), 0x4100u * HALVES);
    // One product interleaves the halves. The other rotates the last pair to the top.
    let interleaved = ((merged & (0x5500u * HALVES)) * 0x8001u) >> 23u;
    return ~((interleaved * 0x101u) >> 2u) & 255u;
}

// Division waits on chance, while this is negative. Growth raises the chance, and an antibiotic
// brings it to zero at the MIC.
fn readiness(physiology: u32, dose: u32, whim: u32) -> i32 {
    let ramp = i32(rates.dose_ramp);
    let exposure = u32(max(min(overdose(dose, physiology) + ramp, ramp), 0));
    let spared = 256u - ((exposure * rates.inhibition + rates.dither.y) >> FINE_BITS);
    let chance = ((rates.division_chance * growth_of(physiology) + (rates.dither.x >> 8u)) >> 8u) * spared;
    return i32(chance + (rates.dither.z >> 8u) - 256u * ((whim >> 16u) + 1u));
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

// The deeds that the cell's own state rules out. They lie so high in a rule that a margin has
// their bits exactly when it is negative.
fn hindrances(own: u32, underfoot: u32, ready: i32) -> u32 {
    const DEED = 1u << DEED_SHIFT;
    let energy = energy_of(own);
    return ((nutrient_of(underfoot) - 1u) & (DEED << FEED))
        | ((u32(ready) | (energy - rates.division_energy)) & (DEED << DIVIDE))
        | ((energy - 1u) & (DEED << SHARE))
        | ((rates.satiation - 1u - energy) & (DEED << ATTACK));
}

fn first_of(rules: vec4<u32>, unmet: u32, otherwise: u32) -> u32 {
    let holds = (rules & vec4(unmet)) == vec4(0u);
    return select(select(select(select(otherwise, rules.w, holds.w), rules.z, holds.z), rules.y, holds.y), rules.x, holds.x);
}

// The first rule whose needs are all met, or rest.
fn first_rule(cell: u32, own: u32, underfoot: u32, open: u32, crowd: u32, light: u32, dose: u32, position: u32) -> u32 {
    let genome = &species[slot_of(cell)];
    let whim = draw(FOR_WHIM, position);
    let facts = above(senses(own, underfoot, crowd, light, whim), genome.thresholds)
        | ((open << SPACE_NEARBY) & (7u << SPACE_NEARBY))
        | (memory_of(own) << MEMORY_SET);
    let closed = (~open << DEED_SHIFT) & (0xf0u << DEED_SHIFT);
    let impossible = closed | hindrances(own, underfoot, readiness(genome.physiology, dose, whim));
    let unmet = ((facts * BOTH_WAYS) ^ wanted_of(0xffffffffu)) | impossible;
    return first_of(genome.rules[0], unmet, first_of(genome.rules[1], unmet, 0u));
}

// One, in each lane whose rule has one of these actions. The lanes hold the rules' top bytes.
fn does_any(deeds: u32, actions: u32) -> u32 {
    return (((deeds & ((actions >> FEED) * EACH)) + 0x7fu * EACH) & TOPS) >> 7u;
}

const_assert DEED_SHIFT + FEED == 24u;

// The intents of four rules, before any aiming. Until then a direction says whether a move turns.
fn intend(rules: vec4<u32>) -> u32 {
    const EVEN = (1u << FEED) | (1u << MOVE) | (1u << SHARE);
    const WITH_TWO = (1u << FEED) | (1u << SECRETE) | (1u << SHARE) | (1u << ATTACK);
    const WITH_FOUR = (1u << MOVE) | (1u << DIVIDE) | (1u << SHARE) | (1u << ATTACK);
    let tops = quad_of(rules >> vec4(24u));
    let aims = does_any(tops, WITH_FOUR);
    let actions = (does_any(tops, EVEN) ^ EACH) + 2u * does_any(tops, WITH_TWO) + 4u * aims;
    let turns = (tops / (with_turns(0u, 1u) >> 24u)) & aims;
    let toggles = (tops / (with_toggles(0u, 1u) >> 24u)) & EACH;
    return actions * with_action(0u, 1u) + toggles * with_toggle(0u, 1u) + turns;
}

// Energy that an attack takes. Diet sharpens it, armour blunts it, and sparse prey find cover.
fn bite(attacker: u32, victim: u32, prey: u32, drawn: u32) -> u32 {
    let sharpened = (rates.bite_per_diet * diet_of(attacker) * diet_of(attacker)) >> 8u;
    let strength = min(rates.weakest_bite + sharpened, rates.bite);
    let exposed = (1u << FINE_BITS) - min(rates.cover * (8u - countOneBits(prey)), 1u << FINE_BITS);
    let share = exposed * (PERCENT - armour_of(victim)) / PERCENT;
    // In two parts, since the whole product has 40 bits.
    return round_fine(((strength >> 8u) * share + (((strength & 255u) * share) >> 8u)) >> 8u, drawn);
}

// `row` is the index of the row's first quad.
fn surface_at(row: u32, x: u32) -> u32 {
    return occupancy[row + x / 4u][x % 4u] >> SURFACE_SHIFT;
}

// The surfaces around one cell, in the order of the compass.
fn ring_around(at: vec2<u32>) -> vec2<u32> {
    let west = along(at.x, 0u, world.width);
    let east = along(at.x, 2u, world.width);
    let north = first_quad(along(at.y, 0u, world.height));
    let middle = first_quad(at.y);
    let south = first_quad(along(at.y, 2u, world.height));
    let ring = vec2(
        quad_of(vec4(surface_at(middle, east), surface_at(south, east), surface_at(south, at.x), surface_at(south, west))),
        quad_of(vec4(surface_at(middle, west), surface_at(north, west), surface_at(north, at.x), surface_at(north, east))),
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

struct Aim {
    intent: u32,
    // Of a bite or a gift.
    amount: u32,
}

// Picks the neighbour that an aimed action goes to.
fn aim(at: vec2<u32>, intent: u32) -> Aim {
    let here = index_at(at);
    let cell = occupancy[here / 4u][here % 4u];
    let inherited = traits[here / 4u][here % 4u];
    let heading = heading_of(vitals[here / 4u][here % 4u]);
    let action = action_of(intent);
    let options = options_for(action, behind_corners(ring_around(at)), cell >> SURFACE_SHIFT, key_of(inherited));
    let drawn = draw(FOR_AIM, position_at(at));
    let straight_on = action == MOVE && direction_of(intent) == 0u && ((options >> heading) & 1u) != 0u;
    let direction = select(pick(options, drawn), heading, straight_on);
    // A diagonal step is longer. Were it as quick, colonies would grow square.
    let diagonal_chance = select(rates.diagonal_chance, rates.diagonal_division, action == DIVIDE);
    if (direction & 1u) != 0u && (drawn >> 16u) >= diagonal_chance {
        return Aim(with_action(with_direction(intent, 0u), REST), 0u);
    }
    var amount = 0u;
    if action >= SHARE {
        let source = select(here, index_at(neighbour(at, direction)), action == ATTACK);
        let bitten = bite(inherited, traits[source / 4u][source % 4u], options, draw(FOR_BITE, position_at(at)));
        let most = select(rates.gift, bitten, action == ATTACK);
        amount = min(most, energy_of(vitals[source / 4u][source % 4u]));
    }
    return Aim(with_direction(intent, direction), amount);
}

// A quad's other three planes.
struct Quad {
    vitals: vec4<u32>,
    ground: vec4<u32>,
    traits: vec4<u32>,
}

// The intents of the quad that starts at `at`, before any aiming.
fn plan_quad(at: vec2<u32>, cells: vec4<u32>, quad: Quad, surfaces: u32, ring: Ring, occupied: u32, lights: vec4<u32>, doses: vec4<u32>) -> u32 {
    let own = quad.vitals;
    let underfoot = quad.ground;
    let inherited = quad.traits;
    let keys = quad_of(vec4(key_of(inherited.x), key_of(inherited.y), key_of(inherited.z), key_of(inherited.w)));
    let diets = quad_of(vec4(diet_of(inherited.x), diet_of(inherited.y), diet_of(inherited.z), diet_of(inherited.w)));
    let near = look(ring, occupied, surfaces, keys);
    // The lanes above do no harm.
    let open = vec4(openings(near, diets)) >> vec4(0u, 8u, 16u, 24u);
    let crowd = lanes_of(near.crowd);
    let position = position_at(at);
    let intended = intend(vec4(
        first_rule(cells.x, own.x, underfoot.x, open.x, crowd.x, lights.x, doses.x, position),
        first_rule(cells.y, own.y, underfoot.y, open.y, crowd.y, lights.y, doses.y, position + 1u),
        first_rule(cells.z, own.z, underfoot.z, open.z, crowd.z, lights.z, doses.z, position + 2u),
        first_rule(cells.w, own.w, underfoot.w, open.w, crowd.w, lights.w, doses.w, position + 3u),
    ));
    return intended & (((surfaces & TOPS) >> 7u) * 255u);
}

struct Line {
    cells: vec4<u32>,
    surfaces: Row,
    occupied: u32,
}

// The row before, at or after `y`, for `step` 0, 1 or 2.
fn read_line(strip: Strip, y: u32, step: u32) -> Line {
    let row = along(y, step, world.height);
    let cells = occupancy[quad_at(vec2(strip.x, row))];
    let outside = (world.walled != 0u) & (row + 1u != y + step);
    let surfaces = row_of(
        strip,
        select(surface_at(first_quad(row), strip.west_x), SURFACE_WALL, strip.west_walled | outside),
        select(quad_of(cells >> vec4(SURFACE_SHIFT)), SURFACE_WALL * EACH, outside),
        select(surface_at(first_quad(row), strip.east_x), SURFACE_WALL, strip.east_walled | outside),
    );
    return Line(cells, surfaces, occupation(surfaces));
}

const_assert WALK == 4u;

// A map's level in each lane of each row of a walk.
fn levels_down(word: u32, patches: texture_2d<u32>, corner: vec2<u32>) -> vec4<u32> {
    if word < FIRST_PATCH {
        return vec4(level_now(word) * EACH);
    }
    let places = place_in(word, corner) + MAP_BLOCK * vec4(0u, 1u, 2u, 3u);
    return vec4(
        levels_now(vec4(pair_in(patches, places.x), pair_in(patches, places.x + 2u))),
        levels_now(vec4(pair_in(patches, places.y), pair_in(patches, places.y + 2u))),
        levels_now(vec4(pair_in(patches, places.z), pair_in(patches, places.z + 2u))),
        levels_now(vec4(pair_in(patches, places.w), pair_in(patches, places.w + 2u))),
    );
}

// The light and the dose of a walk. Those of a map with patches wait where the walk's intents and
// amounts will go, and so take no registers.
fn look_up_weather(corner: vec2<u32>, thread: u32) -> vec2<u32> {
    let block = block_at(corner);
    if LIGHT_VARIES {
        let lights = levels_down(block.light, light_patches, corner);
        for (var row = 0u; row < WALK; row++) {
            atomicStore(&planned[row * THREADS + thread], lights[row]);
        }
    }
    if DOSE_VARIES {
        let doses = levels_down(block.dose, dose_patches, corner);
        for (var row = 0u; row < WALK; row++) {
            atomicStore(&amounts[row * THREADS + thread], doses[row]);
        }
    }
    return vec2(level_now(block.light), level_now(block.dose));
}

// Returns the marks of the cells that aim.
fn plan_strip(corner: vec2<u32>, rows: u32, thread: u32) -> u32 {
    let strip = strip_at(corner.x);
    var north = read_line(strip, corner.y, 0u);
    var middle = read_line(strip, corner.y, 1u);
    let even = look_up_weather(corner, thread);
    var marks = 0u;
    for (var row = 0u; row < rows; row++) {
        let at = corner + vec2(0u, row);
        let lively = (middle.surfaces.centre & TOPS) != 0u;
        // All reads start before any is waited for. An empty quad reads the first, from the cache.
        let index = select(0u, quad_at(at), lively);
        let quad = Quad(vitals[index], ground[index], traits[index]);
        let south = read_line(strip, at.y, 2u);
        var intended = 0u;
        if lively {
            var ring = ring_of(north.surfaces, middle.surfaces, south.surfaces);
            var occupied = north.occupied + middle.occupied + south.occupied;
            if has_corners(ring) {
                ring = ring_behind_corners(ring);
                occupied = occupation_of(ring, middle.surfaces.centre);
            }
            var lights = vec4(even.x);
            if LIGHT_VARIES {
                lights = lanes_of(atomicLoad(&planned[row * THREADS + thread]));
            }
            var doses = vec4(even.y);
            if DOSE_VARIES {
                doses = lanes_of(atomicLoad(&amounts[row * THREADS + thread]));
            }
            intended = plan_quad(at, middle.cells, quad, middle.surfaces.centre, ring, occupied, lights, doses);
        }
        atomicStore(&planned[row * THREADS + thread], intended);
        atomicStore(&amounts[row * THREADS + thread], 0u);
        marks |= ((intended / AIMED) & EACH) << row;
        north = middle;
        middle = south;
    }
    return marks;
}

// Where in the tile a thread's walk starts.
fn start_of(thread: u32) -> vec2<u32> {
    return vec2(4u * (thread % QUADS_ACROSS), thread / QUADS_ACROSS * WALK);
}

// Other threads own the other bytes of the words.
fn aim_entry(tile: vec2<u32>, entry: Entry) {
    let quad = entry.nth * THREADS + entry.thread;
    let intent = lane_of(atomicLoad(&planned[quad]), entry.lane);
    let aimed = aim(tile + start_of(entry.thread) + vec2(entry.lane, entry.nth), intent);
    atomicXor(&planned[quad], (intent ^ aimed.intent) << (8u * entry.lane));
    atomicOr(&amounts[quad], aimed.amount << (8u * entry.lane));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_queue(thread);
    workgroupBarrier();
    let tile = vec2(group.x, tile_row(group, 0u)) * vec2(4u * QUADS_ACROSS, TILE_ROWS);
    let corner = tile + start_of(thread);
    let rows = select(0u, min(WALK, world.height - corner.y), corner.x < world.width && corner.y < world.height);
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
        let quad = quad_at(corner + vec2(0u, row));
        intents[quad] = atomicLoad(&planned[row * THREADS + thread]);
        claims[world.padded_area / 4u + quad] = atomicLoad(&amounts[row * THREADS + thread]);
    }
}
