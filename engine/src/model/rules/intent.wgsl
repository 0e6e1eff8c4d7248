// The first pass: each cell senses, follows the first rule that holds, and aims.
//
// A thread takes one quad in each of four rows, so each row of surfaces is read once and used three
// times. The few cells that aim then go through the queue. With more rows, what they read again
// would have left the cache.

var<storage, read> occupancy: array<vec4<u32>>;
var<storage, read> vitals: array<vec4<u32>>;
var<storage, read> traits: array<vec4<u32>>;
var<storage, read> ground: array<vec4<u32>>;
var<storage, read> species: array<Species>;
var<storage, read_write> intents: array<u32>;
// A byte of claim for each position, and then a byte of amount for each. This pass writes the
// amounts.
var<storage, read_write> claims: array<u32>;

const ROWS_PER_THREAD = TILE_ROWS / 2u;
const QUADS_ACROSS = THREADS / 2u;

// The intents and amounts of the tile's quads, until they are complete.
var<workgroup> tile_intents: array<atomic<u32>, THREADS * ROWS_PER_THREAD>;
var<workgroup> tile_amounts: array<atomic<u32>, THREADS * ROWS_PER_THREAD>;

// The senses that a genome holds thresholds for, two to a word, in the order of the facts.
fn senses(vitals_word: u32, ground_word: u32, crowd: u32, light: u32, decision_draw: u32) -> vec4<u32> {
    let low = vec4(energy_of(vitals_word), age_of(vitals_word), nutrient_of(ground_word), sensed_light(light));
    let high = vec4(energy_of(vitals_word), crowd - 1u, toxin_of(ground_word), chance_roll(decision_draw));
    return low + high * 0x10000u;
}

fn select_bits(a: u32, b: u32, from_b: u32) -> u32 {
    return (a & ~from_b) | (b & from_b);
}

const_assert MAX_ENERGY < (1u << 10u) && MAX_AGE < (1u << 12u) && MAX_NUTRIENT < (1u << 14u);

// A bit for each sense that is above its threshold.
//
// The sum in such a sense's half word carries into bit 15, which clears every bit from the sense's
// width up to bit 14. So the four words can give their results in bits 10, 12, 14 and 8, and merge
// with no shifts.
fn above_thresholds(sensed: vec4<u32>, thresholds: vec4<u32>) -> u32 {
    const HALVES = 0x10001u;
    let sums = sensed + 0x7fffu * HALVES - thresholds;
    let merged = select_bits(
        select_bits(sums.x, sums.y, 0x1000u * HALVES),
        select_bits(sums.z, sums.w, 0x100u * HALVES),
        0x4100u * HALVES,
    );
    // One product interleaves the halves. The other rotates the last pair to the top.
    let interleaved = ((merged & (0x5500u * HALVES)) * 0x8001u) >> 23u;
    return ~((interleaved * 0x101u) >> 2u) & 255u;
}

const_assert TOP_BITS == LANE_ONES << ATTACK;

// A byte for each lane. Bits 0 to 2 are the facts space, prey and stranger nearby, and bits 4 to 7
// are the aimed actions that the neighbours allow.
fn neighbour_flags(near: Neighbourhood, diets: u32) -> u32 {
    let can_attack = (diets + (0x80u - rates.attack_diet) * LANE_ONES) & TOP_BITS;
    return near.space * (1u | (1u << MOVE) | (1u << DIVIDE))
        + ((near.prey * ((1u << (PREY_NEARBY - SPACE_NEARBY)) | (1u << ATTACK))) & (can_attack | ~TOP_BITS))
        + near.stranger * (1u << (STRANGER_NEARBY - SPACE_NEARBY))
        + near.kin * (1u << SHARE);
}

// The action bits of a rule that the cell's own state makes impossible. Those bits are so high that
// a margin has them set exactly when it is negative.
fn blocked_actions(vitals_word: u32, ground_word: u32, chance: u32, decision_draw: u32) -> u32 {
    const ACTION_BIT = 1u << ACTION_BIT_SHIFT;
    let found = margins(vitals_word, ground_word, chance, decision_draw);
    return (found.feeding_margin & (ACTION_BIT << FEED))
        | ((found.readiness_margin | found.dividing_margin) & (ACTION_BIT << DIVIDE))
        | (found.sharing_margin & (ACTION_BIT << SHARE))
        | (found.attacking_margin & (ACTION_BIT << ATTACK));
}

// Rules that have matched need their requirements no more. In their place this puts each one's
// number, from 1, if its action is rest, and otherwise zero.
fn numbered(rules: vec4<u32>, nth: vec4<u32>) -> vec4<u32> {
    let rests = (rules & vec4(~with_action_bits(0xffffffffu, 0u))) == vec4(0u);
    return (rules & vec4(with_required(0xffffffffu, 0u))) | select(vec4(0u), nth + 1u, rests);
}

// The first to match of four rules, whose indices start at `first`.
fn first_match(rules: vec4<u32>, first: u32, unmet: u32, blocked: u32, otherwise: u32) -> u32 {
    var failed = rules & vec4(unmet);
    var chosen = rules;
    if HAS_ADJUSTED_BLOCKED_RULES {
        let nth = first + vec4(0u, 1u, 2u, 3u);
        failed |= (vec4(blocked) >> nth) & vec4(1u);
        chosen = numbered(rules, nth);
    }
    let holds = failed == vec4(0u);
    return select(
        select(select(select(otherwise, chosen.w, holds.w), chosen.z, holds.z), chosen.y, holds.y),
        chosen.x,
        holds.x,
    );
}

// The first rule whose requirements are all met, or else rest. If rules can be blocked, it is
// `numbered`.
fn first_matching_rule(
    cell: u32,
    vitals_word: u32,
    ground_word: u32,
    flags: u32,
    crowd: u32,
    map_light: u32,
    map_dose: u32,
    at: vec2<u32>,
    lane: u32,
) -> u32 {
    let genome = &species[slot_of(cell)];
    let index = 4u * quad_at(at) + lane;
    let light = select(map_light, light_of(adjusted_environment(index)), HAS_ADJUSTED_ENVIRONMENT);
    let dose = select(map_dose, dose_of(adjusted_environment(index)), HAS_ADJUSTED_ENVIRONMENT);
    let physiology = select(genome.physiology, adjusted_physiology(index), HAS_ADJUSTED_PHYSIOLOGY);
    let chance = select(division_chance(physiology, dose), adjusted_division(index), HAS_ADJUSTED_DIVISION);
    let blocked = adjusted_blocked_rules(index);

    let decision_draw = draw(FOR_DECISION, position_at(at) + lane);
    let facts = above_thresholds(senses(vitals_word, ground_word, crowd, light, decision_draw), genome.thresholds)
        | ((flags << SPACE_NEARBY) & (7u << SPACE_NEARBY))
        | (memory_of(vitals_word) << MEMORY_SET);
    let no_target = (~flags << ACTION_BIT_SHIFT) & (0xf0u << ACTION_BIT_SHIFT);
    let impossible = no_target | blocked_actions(vitals_word, ground_word, chance, decision_draw);
    let unmet = ((facts * REQUIRED_AND_FORBIDDEN) ^ required_of(0xffffffffu)) | impossible;
    return first_match(genome.rules[0], 0u, unmet, blocked, first_match(genome.rules[1], 4u, unmet, blocked, 0u));
}

// A one in each lane whose rule has one of these actions. The lanes hold the rules' top bytes.
fn has_any_action(top_bytes: u32, actions: u32) -> u32 {
    return (((top_bytes & ((actions >> FEED) * LANE_ONES)) + 0x7fu * LANE_ONES) & TOP_BITS) >> 7u;
}

const_assert ACTION_BIT_SHIFT + FEED == 24u;

// The intents of four rules, before aiming. Until then the direction field says whether a move
// turns.
fn unaimed_intents(rules: vec4<u32>) -> u32 {
    const EVEN_ACTIONS = (1u << FEED) | (1u << MOVE) | (1u << SHARE);
    const ACTIONS_WITH_BIT_1 = (1u << FEED) | (1u << SECRETE) | (1u << SHARE) | (1u << ATTACK);
    const ACTIONS_WITH_BIT_2 = (1u << MOVE) | (1u << DIVIDE) | (1u << SHARE) | (1u << ATTACK);
    let top_bytes = quad_of(rules >> vec4(24u));
    let aims = has_any_action(top_bytes, ACTIONS_WITH_BIT_2);
    let actions = (has_any_action(top_bytes, EVEN_ACTIONS) ^ LANE_ONES)
        + 2u * has_any_action(top_bytes, ACTIONS_WITH_BIT_1)
        + 4u * aims;
    let turns = (top_bytes / (with_turns(0u, 1u) >> 24u)) & aims;
    let toggles = (top_bytes / (with_toggles(0u, 1u) >> 24u)) & LANE_ONES;
    return actions * with_action(0u, 1u) + toggles * with_toggle(0u, 1u) + turns;
}

// `row` is the index of the row's first quad.
fn surface_at(row: u32, x: u32) -> u32 {
    return occupancy[row + x / 4u][x % 4u] >> SURFACE_SHIFT;
}

// The surfaces of one cell's eight neighbours, a byte for each direction.
fn ring_around(at: vec2<u32>) -> vec2<u32> {
    let west = wrapped_step(at.x, 0u, world.width);
    let east = wrapped_step(at.x, 2u, world.width);
    let north = first_quad(wrapped_step(at.y, 0u, world.height));
    let middle = first_quad(at.y);
    let south = first_quad(wrapped_step(at.y, 2u, world.height));
    let ring = vec2(
        quad_of(vec4(
            surface_at(middle, east),
            surface_at(south, east),
            surface_at(south, at.x),
            surface_at(south, west),
        )),
        quad_of(vec4(
            surface_at(middle, west),
            surface_at(north, west),
            surface_at(north, at.x),
            surface_at(north, east),
        )),
    );
    if world.walled == 0u {
        return ring;
    }
    let outside = select(vec2(0u), vec2(0x0000ffffu, 0xff000000u), east == 0u)
        | select(vec2(0u), vec2(0xffffff00u, 0u), south == 0u)
        | select(vec2(0u), vec2(0xff000000u, 0x0000ffffu), at.x == 0u)
        | select(vec2(0u), vec2(0u, 0xffffff00u), at.y == 0u);
    return (ring & ~outside) | (vec2(SURFACE_WALL * LANE_ONES) & outside);
}

struct AimedIntent {
    intent: u32,
    // The size of a bite or a gift.
    amount: u32,
}

// Picks the neighbour that an aimed action goes to.
fn aim(at: vec2<u32>, intent: u32) -> AimedIntent {
    let here = index_at(at);
    let cell = occupancy[here / 4u][here % 4u];
    let traits_word = traits[here / 4u][here % 4u];
    let heading = heading_of(vitals[here / 4u][here % 4u]);
    let action = action_of(intent);
    let options = target_directions(
        action,
        block_diagonals(ring_around(at)),
        cell >> SURFACE_SHIFT,
        key_of(traits_word),
    );
    let drawn = draw(FOR_AIM, position_at(at));
    let straight_on = action == MOVE && direction_of(intent) == 0u && ((options >> heading) & 1u) != 0u;
    let direction = select(pick_direction(options, drawn), heading, straight_on);
    if aim_fails(action, direction, drawn) {
        return AimedIntent(with_action(with_direction(intent, 0u), REST), 0u);
    }
    var amount = 0u;
    if action >= SHARE {
        let donor = select(here, index_at(neighbour(at, direction)), action == ATTACK);
        let victim = traits[donor / 4u][donor % 4u];
        let bitten = bite(traits_word, victim, countOneBits(options), draw(FOR_BITE, position_at(at)));
        amount = bite_or_gift(action, bitten, energy_of(vitals[donor / 4u][donor % 4u]));
    }
    return AimedIntent(with_direction(intent, direction), amount);
}

// A quad's words in the planes other than occupancy.
struct QuadWords {
    vitals: vec4<u32>,
    ground: vec4<u32>,
    traits: vec4<u32>,
}

// A byte of each for every lane.
struct QuadIntents {
    intents: u32,
    amounts: u32,
}

// The intents of the quad that starts at `at`, before any aiming.
fn quad_intents(
    at: vec2<u32>,
    cells: vec4<u32>,
    quad: QuadWords,
    surfaces: u32,
    ring: Ring,
    counts: u32,
    lights: vec4<u32>,
    doses: vec4<u32>,
) -> QuadIntents {
    let vitals_word = quad.vitals;
    let ground_word = quad.ground;
    let traits_word = quad.traits;
    let keys = quad_of(vec4(
        key_of(traits_word.x),
        key_of(traits_word.y),
        key_of(traits_word.z),
        key_of(traits_word.w),
    ));
    let diets = quad_of(vec4(
        diet_of(traits_word.x),
        diet_of(traits_word.y),
        diet_of(traits_word.z),
        diet_of(traits_word.w),
    ));
    let near = classify_neighbours(ring, counts, surfaces, keys);
    // Each component keeps the higher lanes in its upper bits, which are masked off later.
    let flags = vec4(neighbour_flags(near, diets)) >> vec4(0u, 8u, 16u, 24u);
    let crowd = lanes_of(near.crowd);
    let rules = vec4(
        first_matching_rule(cells.x, vitals_word.x, ground_word.x, flags.x, crowd.x, lights.x, doses.x, at, 0u),
        first_matching_rule(cells.y, vitals_word.y, ground_word.y, flags.y, crowd.y, lights.y, doses.y, at, 1u),
        first_matching_rule(cells.z, vitals_word.z, ground_word.z, flags.z, crowd.z, lights.z, doses.z, at, 2u),
        first_matching_rule(cells.w, vitals_word.w, ground_word.w, flags.w, crowd.w, lights.w, doses.w, at, 3u),
    );
    let numbers = select(0u, quad_of(rules & vec4(255u)), HAS_ADJUSTED_BLOCKED_RULES);
    let living = ((surfaces & TOP_BITS) >> 7u) * 255u;
    return QuadIntents(unaimed_intents(rules) & living, numbers & living);
}

struct SurfaceRow {
    cells: vec4<u32>,
    surfaces: Row,
    counts: u32,
}

// The row before, at or after `y`, for `step` 0, 1 or 2.
fn read_surface_row(column: QuadColumn, y: u32, step: u32) -> SurfaceRow {
    let row = wrapped_step(y, step, world.height);
    let cells = occupancy[quad_at(vec2(column.x, row))];
    let outside = (world.walled != 0u) & (row + 1u != y + step);
    let surfaces = row_of(
        column,
        select(surface_at(first_quad(row), column.west_x), SURFACE_WALL, column.west_walled | outside),
        select(quad_of(cells >> vec4(SURFACE_SHIFT)), SURFACE_WALL * LANE_ONES, outside),
        select(surface_at(first_quad(row), column.east_x), SURFACE_WALL, column.east_walled | outside),
    );
    return SurfaceRow(cells, surfaces, row_counts(surfaces));
}

const_assert ROWS_PER_THREAD == 4u;

// A map's level in each lane of each of a thread's rows.
fn column_levels(word: u32, patches: texture_2d<u32>, corner: vec2<u32>) -> vec4<u32> {
    if word < FIRST_PATCH {
        return vec4(current_level(word) * LANE_ONES);
    }
    let indices = patch_index(word, corner) + MAP_BLOCK * vec4(0u, 1u, 2u, 3u);
    return vec4(
        current_levels(vec4(load_texel(patches, indices.x), load_texel(patches, indices.x + 2u))),
        current_levels(vec4(load_texel(patches, indices.y), load_texel(patches, indices.y + 2u))),
        current_levels(vec4(load_texel(patches, indices.z), load_texel(patches, indices.z + 2u))),
        current_levels(vec4(load_texel(patches, indices.w), load_texel(patches, indices.w + 2u))),
    );
}

// Returns the block's light and dose, for maps without patches. A map with patches has its levels
// stored where the thread's intents or amounts will go, which saves registers.
fn look_up_environment(corner: vec2<u32>, thread: u32) -> vec2<u32> {
    let block = block_at(corner);
    if LIGHT_VARIES {
        let lights = column_levels(block.light, light_patches, corner);
        for (var row = 0u; row < ROWS_PER_THREAD; row++) {
            atomicStore(&tile_intents[row * THREADS + thread], lights[row]);
        }
    }
    if DOSE_VARIES {
        let doses = column_levels(block.dose, dose_patches, corner);
        for (var row = 0u; row < ROWS_PER_THREAD; row++) {
            atomicStore(&tile_amounts[row * THREADS + thread], doses[row]);
        }
    }
    return vec2(current_level(block.light), current_level(block.dose));
}

// Chooses the intents of a thread's quads. Returns a mark for each cell that aims: see
// `QueueEntry`.
fn column_intents(corner: vec2<u32>, rows: u32, thread: u32) -> u32 {
    let column = column_at(corner.x);
    var north = read_surface_row(column, corner.y, 0u);
    var middle = read_surface_row(column, corner.y, 1u);
    let block_levels = look_up_environment(corner, thread);
    var marks = 0u;
    for (var row = 0u; row < rows; row++) {
        let at = corner + vec2(0u, row);
        let has_cells = (middle.surfaces.centre & TOP_BITS) != 0u;
        // All reads start before any is waited for. An empty quad reads the first, from the cache.
        let index = select(0u, quad_at(at), has_cells);
        let quad = QuadWords(vitals[index], ground[index], traits[index]);
        let south = read_surface_row(column, at.y, 2u);
        var intended = QuadIntents(0u, 0u);
        if has_cells {
            var ring = ring_of(north.surfaces, middle.surfaces, south.surfaces);
            var counts = north.counts + middle.counts + south.counts;
            if has_corners(ring) {
                ring = block_quad_diagonals(ring);
                counts = ring_counts(ring, middle.surfaces.centre);
            }
            var lights = vec4(block_levels.x);
            if LIGHT_VARIES {
                lights = lanes_of(atomicLoad(&tile_intents[row * THREADS + thread]));
            }
            var doses = vec4(block_levels.y);
            if DOSE_VARIES {
                doses = lanes_of(atomicLoad(&tile_amounts[row * THREADS + thread]));
            }
            intended = quad_intents(at, middle.cells, quad, middle.surfaces.centre, ring, counts, lights, doses);
        }
        atomicStore(&tile_intents[row * THREADS + thread], intended.intents);
        atomicStore(&tile_amounts[row * THREADS + thread], intended.amounts);
        marks |= ((intended.intents / AIMED) & LANE_ONES) << row;
        north = middle;
        middle = south;
    }
    return marks;
}

// Where in the tile a thread's first quad is.
fn start_of(thread: u32) -> vec2<u32> {
    return vec2(4u * (thread % QUADS_ACROSS), thread / QUADS_ACROSS * ROWS_PER_THREAD);
}

// Aims one queued cell. The writes are atomic, since other threads own the other bytes of the
// words.
fn aim_entry(tile: vec2<u32>, entry: QueueEntry) {
    let quad = entry.nth * THREADS + entry.thread;
    let intent = lane_of(atomicLoad(&tile_intents[quad]), entry.lane);
    let aimed = aim(tile + start_of(entry.thread) + vec2(entry.lane, entry.nth), intent);
    atomicXor(&tile_intents[quad], (intent ^ aimed.intent) << (8u * entry.lane));
    atomicOr(&tile_amounts[quad], aimed.amount << (8u * entry.lane));
}

fn claim_word(index: u32) -> u32 {
    return claims[index];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    clear_queue(thread);
    workgroupBarrier();
    let tile = tile_of(group, 0u) * vec2(4u * QUADS_ACROSS, TILE_ROWS);
    let corner = tile + start_of(thread);
    let rows = select(
        0u,
        min(ROWS_PER_THREAD, world.height - corner.y),
        corner.x < world.width && corner.y < world.height,
    );
    var marks = 0u;
    if rows != 0u {
        marks = column_intents(corner, rows, thread);
    }
    var work = enqueue(marks, thread);
    workgroupBarrier();

    while has_work(work) {
        aim_entry(tile, dequeue(&work));
    }
    workgroupBarrier();

    for (var row = 0u; row < rows; row++) {
        let quad = quad_at(corner + vec2(0u, row));
        intents[quad] = atomicLoad(&tile_intents[row * THREADS + thread]);
        claims[world.padded_area / 4u + quad] = atomicLoad(&tile_amounts[row * THREADS + thread]);
    }
}
