// The third pass: winners act, losers pay, and every cell lives its tick.
//
// A cell reads only its own position and what the earlier passes wrote, and only its winner writes
// an empty position, so the planes update in place.
//
// Most cells are quiet: they rest or feed, are not aimed at, and survive. A thread takes two quads of
// those without branching. The others go into a queue, so that their longer path runs on full warps.

var<storage, read_write> occupancy: array<Quad>;
var<storage, read_write> vitals: array<Quad>;
var<storage, read_write> traits: array<Quad>;
var<storage, read_write> ground: array<Quad>;
var<storage, read> species: array<Species>;
var<storage, read> intents: array<u32>;
// A byte of claim for each position, a byte of amount for each, a word for each block of the maps
// (see `block_environment_index`), and any lists of tiles.
var<storage, read> claims: array<u32>;

// The busiest tallies, summed in registers first.
struct Sums {
    light: u32,
    uptake: u32,
    heat: u32,
    given: u32,
    digested: u32,
    bites: u32,
    quiet: u32,
    feeding: u32,
}

var<private> sums: Sums;

fn intent_at(index: u32) -> u32 {
    return lane_of(intents[index / 4u], index % 4u);
}

fn amount_at(index: u32) -> u32 {
    return lane_of(claims[(world.padded_area + index) / 4u], index % 4u);
}

fn claim_at(index: u32) -> u32 {
    return lane_of(claims[index / 4u], index % 4u);
}

fn cell_state(index: u32, words: vec4<u32>, map_levels: u32) -> CellState {
    let physiology = select(species[slot_of(words.x)].physiology, adjusted_physiology(index), HAS_ADJUSTED_PHYSIOLOGY);
    let environment = select(map_levels, adjusted_environment(index), HAS_ADJUSTED_ENVIRONMENT);
    let own_upkeep = select(upkeep(words.z, physiology, environment), adjusted_upkeep(index), HAS_ADJUSTED_UPKEEP);
    return CellState(words.x, words.y, words.z, words.w, physiology, environment, own_upkeep);
}

// A position's occupancy, vitals, traits and ground.
fn read_words(index: u32) -> vec4<u32> {
    let quad = index / 4u;
    let lane = index % 4u;
    return vec4(occupancy[quad][lane], vitals[quad][lane], traits[quad][lane], ground[quad][lane]);
}

fn count_energy(outcome: Outcome) {
    sums.light += outcome.light;
    sums.uptake += outcome.uptake;
    sums.heat += outcome.heat;
}

// Unchanged words are not written, which saves memory traffic.
fn write_outcome(index: u32, cell: CellState, outcome: Outcome) {
    let quad = index / 4u;
    let lane = index % 4u;
    vitals[quad][lane] = outcome.vitals;
    if outcome.occupancy != cell.occupancy {
        occupancy[quad][lane] = outcome.occupancy;
    }
    if outcome.ground != cell.ground {
        ground[quad][lane] = outcome.ground;
    }
    if outcome.death != SURVIVED {
        count(outcome.death, 1u);
    }
    count_energy(outcome);
}

// What the earlier passes wrote for one cell. A claim is the intent that won a position.
struct ApplyInputs {
    intent: u32,
    // The size of its own bite or gift.
    amount: u32,
    // The claim on its own position: a neighbour's bite or gift, or zero.
    claim: u32,
    // The claim on the position that it aims at.
    claim_on_target: u32,
    // The claim on the neighbour that won its position, and that neighbour's amount.
    claim_on_winner: u32,
    amount_of_winner: u32,
}

fn read_inputs(at: vec2<u32>) -> ApplyInputs {
    let intent = intent_at(index_at(at));
    let claim = claim_at(index_at(at));
    let winner = index_at(neighbour(at, opposite(direction_of(claim))));
    var inputs = ApplyInputs(
        intent,
        0u,
        claim,
        claim_at(index_at(neighbour(at, direction_of(intent)))),
        claim_at(winner),
        0u,
    );
    // Only bites and gifts have amounts, so most of that plane is never fetched.
    if action_of(intent) >= SHARE {
        inputs.amount = amount_at(index_at(at));
    }
    if claim != 0u {
        inputs.amount_of_winner = amount_at(winner);
    }
    return inputs;
}

// The host keeps the list long enough, and fails the run if a mutant ever goes missing.
fn list_mutant(position: u32) {
    count(MUTANTS, 1u);
    let entry = SLOT_COUNTERS + atomicAdd(&counters[MUTANT_COUNTER], 1u);
    if entry < arrayLength(&counters) {
        atomicStore(&counters[entry], position + 1u);
    }
}

// Moves a surviving cell into the position that it won, or puts its child there.
fn move_or_divide(at: vec2<u32>, intent: u32, traits_word: u32, outcome: ptr<function, Outcome>) {
    let there = neighbour(at, direction_of(intent));
    var arrival = vec3(outcome.occupancy, outcome.vitals, traits_word);
    if action_of(intent) == MOVE {
        outcome.occupancy = 0u;
    } else {
        let halves = split_energy(outcome.vitals);
        outcome.vitals = with_energy(outcome.vitals, halves.parent_energy);
        let child = inherit(outcome.occupancy, traits_word, position_at(there));
        arrival = vec3(
            child.x,
            with_memory(with_last_action(with_age(with_energy(outcome.vitals, halves.child_energy), 0u), IDLE), 0u),
            child.y,
        );
        count(BIRTHS, 1u);
        if mutates(position_at(there)) {
            list_mutant(position_at(there));
        }
    }
    let index = index_at(there);
    occupancy[index / 4u][index % 4u] = arrival.x;
    vitals[index / 4u][index % 4u] = arrival.y;
    traits[index / 4u][index % 4u] = arrival.z;
    for (var nth = 0u; nth != VARIABLE_PLANES; nth++) {
        let variables = traits[variable_index(nth, index_at(at)) / 4u][at.x % 4u];
        traits[variable_index(nth, index) / 4u][index % 4u] = variables;
    }
}

// Whether light, temperature or dose varies within a block. Resolve stores that in the supply byte.
fn has_patch(block_levels: u32) -> bool {
    return (LIGHT_VARIES || TEMPERATURE_VARIES || DOSE_VARIES) && supply_of(block_levels) != 0u;
}

fn environment_at(at: vec2<u32>, block_levels: u32) -> u32 {
    var environment = block_levels;
    if has_patch(block_levels) {
        let block = block_at(at);
        if LIGHT_VARIES {
            environment = with_light(environment, current_level(seasons_at(block.light, true, light_patches, at)));
        }
        if TEMPERATURE_VARIES {
            environment = with_temperature(
                environment,
                current_level(seasons_at(block.temperature, true, temperature_patches, at)),
            );
        }
        if DOSE_VARIES {
            environment = with_dose(environment, current_level(seasons_at(block.dose, true, dose_patches, at)));
        }
    }
    return environment;
}

// `quad_levels` for the light, the temperature and the dose. Only maps with patches are read.
fn quad_environment(at: vec2<u32>, block_levels: u32) -> vec3<u32> {
    if !has_patch(block_levels) {
        return vec3(light_of(block_levels), temperature_of(block_levels), dose_of(block_levels)) * LANE_ONES;
    }
    let block = block_at(at);
    return vec3(
        quad_levels(block.light, light_patches, at),
        quad_levels(block.temperature, temperature_patches, at),
        quad_levels(block.dose, dose_patches, at),
    );
}

fn lane_environment(block_levels: u32, levels: vec3<u32>, nth: u32) -> u32 {
    let light = select(light_of(block_levels), lane_of(levels.x, nth), LIGHT_VARIES);
    let temperature = select(temperature_of(block_levels), lane_of(levels.y, nth), TEMPERATURE_VARIES);
    let dose = select(dose_of(block_levels), lane_of(levels.z, nth), DOSE_VARIES);
    return with_dose(with_temperature(with_light(0u, light), temperature), dose);
}

// Updates any cell.
fn interact(at: vec2<u32>) {
    let block_levels = claims[block_environment_index(at)];
    let words = read_words(index_at(at));
    let inputs = read_inputs(at);
    let cell = cell_state(index_at(at), words, environment_at(at, block_levels));
    let action = action_of(inputs.intent);
    let life_draw = draw(FOR_LIFE, position_at(at));
    let passed = exchange(
        cell.vitals,
        inputs.intent,
        inputs.claim,
        inputs.claim_on_target,
        inputs.claim_on_winner,
        inputs.amount,
        inputs.amount_of_winner,
        life_draw,
    );
    var outcome = live(cell, inputs.intent, passed, life_draw);
    if passed.won && action < SHARE && outcome.death == SURVIVED {
        move_or_divide(at, inputs.intent, cell.traits, &outcome);
    }
    count(ACTIONS + action - REST, 1u);
    sums.given += passed.given;
    sums.digested += passed.digested;
    sums.bites += u32(passed.won & (action == ATTACK));
    write_outcome(index_at(at), cell, outcome);
}

// Where in the tile a thread's nth quad starts. A warp takes 32×4 positions, since cells that are
// close tend to take the same branches.
fn quad_offset(thread: u32, nth: u32) -> vec2<u32> {
    return vec2(4u * (thread % 8u) + (thread & ~31u), thread / 8u % 4u + 4u * nth);
}

// A position's next vitals and ground, and a one in its lane if it holds a quiet cell. Any other
// stays as it is. `calm` has the intents of the quad's cells that may be quiet.
fn live_if_quiet(at: vec2<u32>, lane: u32, cell: CellState, calm: u32) -> vec3<u32> {
    // Clearing the bit tells the compiler that the action is not aimed, so it drops those cases.
    let intent = lane_of(calm, lane) & ~AIMED;
    let outcome = live_quietly(cell, intent, draw(FOR_LIFE, position_at(at) + lane));
    if (intent == 0u) | (outcome.death != SURVIVED) {
        return vec3(cell.vitals, cell.ground, 0u);
    }
    count_energy(outcome);
    return vec3(outcome.vitals, outcome.ground, 1u << (8u * lane));
}

const_assert REST == 1u && FEED == 2u && SECRETE == 3u;

// Updates the quiet cells of a quad, and returns a one in the lane of each other cell.
fn live_quad(at: vec2<u32>, block_levels: u32) -> u32 {
    // All reads start before any is waited for. Another workgroup may be filling an empty position,
    // so no result may depend on its words.
    let quad = quad_at(at);
    let intent = intents[quad];
    let claim = claims[quad];
    let o = occupancy[quad];
    let v = vitals[quad];
    let t = traits[quad];
    let g = ground[quad];
    let levels = quad_environment(at, block_levels);

    let living = ((intent + 0x7fu * LANE_ONES) & TOP_BITS) >> 7u;
    let feeds_or_secretes = intent / with_action(0u, FEED);
    let secretes = feeds_or_secretes & (intent / with_action(0u, REST));
    let calm = intent & ((living & ~((intent | claim) / AIMED) & ~secretes) * 255u);
    let cells = array(
        cell_state(4u * quad + 0u, vec4(o[0], v[0], t[0], g[0]), lane_environment(block_levels, levels, 0u)),
        cell_state(4u * quad + 1u, vec4(o[1], v[1], t[1], g[1]), lane_environment(block_levels, levels, 1u)),
        cell_state(4u * quad + 2u, vec4(o[2], v[2], t[2], g[2]), lane_environment(block_levels, levels, 2u)),
        cell_state(4u * quad + 3u, vec4(o[3], v[3], t[3], g[3]), lane_environment(block_levels, levels, 3u)),
    );
    let a = live_if_quiet(at, 0u, cells[0], calm);
    let b = live_if_quiet(at, 1u, cells[1], calm);
    let c = live_if_quiet(at, 2u, cells[2], calm);
    let d = live_if_quiet(at, 3u, cells[3], calm);
    let quiet = a.z | b.z | c.z | d.z;

    // Whole quads are much quicker to write, but would undo the work of a cell that arrives.
    if ((claim / AIMED) & ~living & LANE_ONES) != 0u {
        if a.z != 0u { vitals[quad][0] = a.x; }
        if b.z != 0u { vitals[quad][1] = b.x; }
        if c.z != 0u { vitals[quad][2] = c.x; }
        if d.z != 0u { vitals[quad][3] = d.x; }
    } else if quiet != 0u {
        vitals[quad] = Quad(a.x, b.x, c.x, d.x);
    }
    let feeding = quiet & feeds_or_secretes;
    if feeding != 0u {
        ground[quad] = Quad(a.y, b.y, c.y, d.y);
    }
    sums.quiet += countOneBits(quiet);
    sums.feeding += countOneBits(feeding);
    return living ^ quiet;
}

fn claim_word(index: u32) -> u32 {
    return claims[index];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = tile_of(group, 2u) * vec2(THREADS, TILE_ROWS);
    let corner = tile + quad_offset(thread, 0u);
    clear_queue(thread);
    open_tallies(thread);
    var marks = 0u;
    if corner.x < world.width && corner.y < world.height {
        let block_levels = claims[block_environment_index(vec2(corner.x, tile.y))];
        // Unrolled, this would not fit the cache of instructions.
        for (var nth = 0u; 4u * nth < min(TILE_ROWS, world.height - corner.y); nth++) {
            marks |= live_quad(corner + vec2(0u, 4u * nth), block_levels) << nth;
        }
    }
    var work = enqueue(marks, thread);
    count(ACTIONS, sums.quiet - sums.feeding);
    count(ACTIONS + FEED - REST, sums.feeding);
    storageBarrier();
    workgroupBarrier();

    while has_work(work) {
        let entry = dequeue(&work);
        interact(tile + quad_offset(entry.thread, entry.nth) + vec2(entry.lane, 0u));
    }
    count(LIGHT_INTAKE, sums.light);
    count(GROUND_INTAKE, sums.uptake);
    count(HEAT, sums.heat);
    count(SHARED, sums.given);
    count(PREY_INTAKE, sums.digested);
    count(BITES, sums.bites);
    close_tallies(group, thread);
}
