// The third pass: winners act, losers pay, and every cell lives its tick.
//
// A cell reads only its own position and what the earlier passes wrote, and only its winner writes
// an empty position, so the planes update in place.
//
// Most cells are solitary: they neither aim nor are aimed at. A thread takes a column of those
// without branching. The others go into a queue, so that their longer path runs on full warps.

var<storage, read_write> occupancy: array<u32>;
var<storage, read_write> vitals: array<u32>;
var<storage, read_write> traits: array<u32>;
var<storage, read_write> ground: array<u32>;
var<storage, read> species: array<Species>;
var<storage, read> intents: array<u32>;
// A byte of claim for each position, a byte of amount for each, a word for each block of the maps
// (see `block_environment_index`), and any lists of tiles.
var<storage, read> claims: array<u32>;

const TILE_QUADS = THREADS / 4u * TILE_ROWS;

// The intents of the tile's cells that neither aim nor are aimed at. The rest are zero.
var<workgroup> solitary: array<u32, TILE_QUADS>;

// The busiest tallies, summed in registers first.
struct Sums {
    light: u32,
    uptake: u32,
    heat: u32,
    given: u32,
    digested: u32,
    bites: u32,
    // A byte for each solitary action.
    actions: u32,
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

// All but the physiology, which needs the slot first.
fn read_words(index: u32) -> CellState {
    let adjusted = Adjusted(adjusted_physiology(index), adjusted_environment(index), adjusted_upkeep(index));
    return CellState(occupancy[index], vitals[index], traits[index], ground[index], 0u, adjusted);
}

fn read_cell(index: u32) -> CellState {
    var cell = read_words(index);
    cell.physiology = species[slot_of(cell.occupancy)].physiology;
    return cell;
}

// Unchanged words are not written, which saves memory traffic.
fn write_outcome(at: vec2<u32>, cell: CellState, outcome: Outcome) {
    let index = index_at(at);
    let own = u32(is_own(at.y));
    vitals[index] = outcome.vitals;
    if outcome.occupancy != cell.occupancy {
        occupancy[index] = outcome.occupancy;
    }
    if outcome.ground != cell.ground {
        ground[index] = outcome.ground;
    }
    if outcome.death != SURVIVED {
        count(outcome.death, own);
    }
    sums.light += own * outcome.light;
    sums.uptake += own * outcome.uptake;
    sums.heat += own * outcome.heat;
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
fn list_mutant(at: vec2<u32>) {
    count(MUTANTS, u32(is_own(at.y)));
    let entry = SLOT_COUNTERS + atomicAdd(&counters[MUTANT_COUNTER], 1u);
    if entry < arrayLength(&counters) {
        atomicStore(&counters[entry], index_at(at) + 1u);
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
        count(BIRTHS, u32(is_own(at.y)));
        if mutates(position_at(there)) {
            list_mutant(there);
        }
    }
    occupancy[index_at(there)] = arrival.x;
    vitals[index_at(there)] = arrival.y;
    traits[index_at(there)] = arrival.z;
    for (var nth = 0u; nth != VARIABLE_PLANES; nth++) {
        traits[variable_index(nth, index_at(there))] = traits[variable_index(nth, index_at(at))];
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

// A map's level at four positions of a column, a byte each.
fn column_levels(word: u32, patches: texture_2d<u32>, top: vec2<u32>) -> u32 {
    if word < FIRST_PATCH {
        return current_level(word) * LANE_ONES;
    }
    let indices = patch_index(word, top) + MAP_BLOCK * vec4(0u, 1u, 2u, 3u);
    return current_levels(vec4(
        load_seasons(patches, indices.x),
        load_seasons(patches, indices.y),
        load_seasons(patches, indices.z),
        load_seasons(patches, indices.w),
    ));
}

// `column_levels` for the light, the temperature and the dose. Only maps with patches are read.
fn column_environment(top: vec2<u32>, block_levels: u32) -> vec3<u32> {
    if !has_patch(block_levels) {
        return vec3(light_of(block_levels), temperature_of(block_levels), dose_of(block_levels)) * LANE_ONES;
    }
    let block = block_at(top);
    return vec3(
        column_levels(block.light, light_patches, top),
        column_levels(block.temperature, temperature_patches, top),
        column_levels(block.dose, dose_patches, top),
    );
}

fn lane_environment(block_levels: u32, column: vec3<u32>, nth: u32) -> u32 {
    let light = select(light_of(block_levels), lane_of(column.x, nth), LIGHT_VARIES);
    let temperature = select(temperature_of(block_levels), lane_of(column.y, nth), TEMPERATURE_VARIES);
    let dose = select(dose_of(block_levels), lane_of(column.z, nth), DOSE_VARIES);
    return with_dose(with_temperature(with_light(0u, light), temperature), dose);
}

// Updates a cell that aims or is aimed at.
fn interact(at: vec2<u32>) {
    let block_levels = claims[block_environment_index(at)];
    let cell = read_cell(index_at(at));
    let inputs = read_inputs(at);
    let environment = environment_at(at, block_levels);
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
    var outcome = live(cell, inputs.intent, passed, environment, life_draw);
    if passed.won && action < SHARE && outcome.death == SURVIVED {
        move_or_divide(at, inputs.intent, cell.traits, &outcome);
    }
    let own = u32(is_own(at.y));
    count(ACTIONS + action - REST, own);
    sums.given += own * passed.given;
    sums.digested += own * passed.digested;
    sums.bites += own * u32(passed.won & (action == ATTACK));
    write_outcome(at, cell, outcome);
}

// Where in the tile a thread's nth quad starts.
fn quad_offset(thread: u32, nth: u32) -> vec2<u32> {
    let offset = 4u * (nth * THREADS + thread);
    return vec2(offset % THREADS, offset / THREADS);
}

// Notes which cells of a quad are solitary, and returns a one in the lane of each other cell.
fn classify_quad(tile: vec2<u32>, thread: u32, nth: u32) -> u32 {
    let at = tile + quad_offset(thread, nth);
    let inside = at.x < world.width && at.y < world.height;
    let quad = select(0u, quad_at(at), inside);
    let intent = select(0u, intents[quad], inside);
    let living = ((intent + 0x7fu * LANE_ONES) & TOP_BITS) >> 7u;
    let involved = ((intent | claims[quad]) / AIMED) & living;
    solitary[nth * THREADS + thread] = intent & ~(involved * 255u);
    return involved;
}

fn read_solitary(at: vec2<u32>, intent: u32) -> CellState {
    var cell = CellState();
    if intent != 0u {
        cell = read_words(index_at(at));
    }
    return cell;
}

fn live_solitary(at: vec2<u32>, read: CellState, physiology: u32, intent: u32, environment: u32) {
    if intent != 0u {
        var cell = read;
        cell.physiology = physiology;
        // Occupancy is written only if it changes, to zero, so any other value will do and frees a
        // register.
        cell.occupancy = 1u;
        // Clearing the bit tells the compiler that the action is not aimed, so it drops those
        // cases.
        let unaimed = intent & ~AIMED;
        write_outcome(at, cell, live(cell, unaimed, Exchange(), environment, draw(FOR_LIFE, position_at(at))));
        sums.actions += u32(is_own(at.y)) << (8u * action_of(unaimed));
    }
}

fn solitary_at(row: u32, thread: u32) -> u32 {
    return lane_of(solitary[(row * THREADS + thread) / 4u], thread % 4u);
}

// Updates four solitary cells of a column. Each step issues its four reads together, to hide
// latency. On an H100, more or fewer than four is no faster.
fn live_four_solitary(tile: vec2<u32>, row: u32, thread: u32, block_levels: u32) {
    let top = tile + vec2(thread, row);
    let rows = top.y + vec4(0u, 1u, 2u, 3u);
    let column = column_environment(top, block_levels);
    let intent = vec4(
        solitary_at(row, thread),
        solitary_at(row + 1u, thread),
        solitary_at(row + 2u, thread),
        solitary_at(row + 3u, thread),
    );
    let a = read_solitary(vec2(top.x, rows.x), intent.x);
    let b = read_solitary(vec2(top.x, rows.y), intent.y);
    let c = read_solitary(vec2(top.x, rows.z), intent.z);
    let d = read_solitary(vec2(top.x, rows.w), intent.w);
    let physiology = vec4(
        species[slot_of(a.occupancy)].physiology,
        species[slot_of(b.occupancy)].physiology,
        species[slot_of(c.occupancy)].physiology,
        species[slot_of(d.occupancy)].physiology,
    );
    live_solitary(vec2(top.x, rows.x), a, physiology.x, intent.x, lane_environment(block_levels, column, 0u));
    live_solitary(vec2(top.x, rows.y), b, physiology.y, intent.y, lane_environment(block_levels, column, 1u));
    live_solitary(vec2(top.x, rows.z), c, physiology.z, intent.z, lane_environment(block_levels, column, 2u));
    live_solitary(vec2(top.x, rows.w), d, physiology.w, intent.w, lane_environment(block_levels, column, 3u));
}

fn claim_word(index: u32) -> u32 {
    return claims[index];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    clear_queue(thread);
    open_tallies(thread);
    let tile = tile_of(group, 2u) * vec2(THREADS, TILE_ROWS);
    let block_levels = claims[block_environment_index(vec2(min(tile.x + thread, world.width - 1u), tile.y))];
    var marks = 0u;
    for (var nth = 0u; nth < TILE_QUADS / THREADS; nth++) {
        marks |= classify_quad(tile, thread, nth) << nth;
    }
    var work = enqueue(marks, thread);
    workgroupBarrier();

    if tile.x + thread < world.width {
        for (var row = 0u; row < TILE_ROWS; row += 4u) {
            live_four_solitary(tile, row, thread, block_levels);
        }
    }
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
    count(ACTIONS, lane_of(sums.actions, REST));
    count(ACTIONS + FEED - REST, lane_of(sums.actions, FEED));
    count(ACTIONS + SECRETE - REST, lane_of(sums.actions, SECRETE));
    close_tallies(group, thread);
}
