// The third pass: winners act, losers pay, and every cell lives its tick.
//
// A cell reads nothing but its own position and what the earlier passes wrote, and only an entrant
// writes an empty position, so the planes update in place.
//
// Most cells are solitary, and a thread takes a column of them without branching. The few that aim
// or are aimed at go into a queue, so that their long path runs on full warps.

var<storage, read_write> occupancy: array<u32>;
var<storage, read_write> vitals: array<u32>;
var<storage, read_write> traits: array<u32>;
var<storage, read_write> ground: array<u32>;
var<storage, read> species: array<Species>;
var<storage, read> intents: array<u32>;
// A byte of claim for each position, then a byte of amount for each, and then each block's weather.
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

fn read_resident(index: u32) -> Resident {
    let cell = occupancy[index];
    return Resident(cell, vitals[index], traits[index], ground[index], species[slot_of(cell)].physiology);
}

// Words that stay the same are not written, which spares their sectors a trip to memory.
fn settle(index: u32, cell: Resident, outcome: Outcome) {
    vitals[index] = outcome.vitals;
    if outcome.occupancy != cell.occupancy {
        occupancy[index] = outcome.occupancy;
    }
    if outcome.ground != cell.ground {
        ground[index] = outcome.ground;
    }
    if outcome.death != SURVIVED {
        count(outcome.death, 1u);
    }
    sums.light += outcome.light;
    sums.uptake += outcome.uptake;
    sums.heat += outcome.heat;
}

// What the earlier passes wrote that bears on one cell.
struct Plans {
    intent: u32,
    // Of its own bite or gift.
    amount: u32,
    // On its own position.
    claim: u32,
    // On the position that it aims at.
    claim_on_target: u32,
    // On the neighbour that won its position, and that neighbour's amount.
    claim_on_source: u32,
    amount_of_source: u32,
}

fn read_plans(at: vec2<u32>) -> Plans {
    let intent = intent_at(index_at(at));
    let claim = claim_at(index_at(at));
    let source = index_at(neighbour(at, opposite(direction_of(claim))));
    var plans = Plans(intent, 0u, claim, claim_at(index_at(neighbour(at, direction_of(intent)))), claim_at(source), 0u);
    // Only bites and gifts have amounts, so most of that plane is never fetched.
    if action_of(intent) >= SHARE {
        plans.amount = amount_at(index_at(at));
    }
    if claim != 0u {
        plans.amount_of_source = amount_at(source);
    }
    return plans;
}

// What passes between a cell and the neighbour that won its position, and the one that it aims at.
fn deal(plans: Plans, energy: u32, drawn: u32) -> Exchange {
    let action = action_of(plans.intent);
    let struck = action_of(plans.claim) == ATTACK;
    let won = (action >= MOVE) & !struck & (plans.claim_on_target == plans.intent);
    // Nothing passes from a neighbour that was struck itself.
    let arrives = (plans.claim != 0u) & (action_of(plans.claim_on_source) != ATTACK);
    let incoming = select(0u, plans.amount_of_source, arrives);
    let eaten = select(0u, plans.amount, won & (action == ATTACK));
    // Named, since in Metal `&` gives an int, which a constructor may not narrow.
    let killed = struck & (incoming != 0u) & (incoming == energy);
    return Exchange(
        select(incoming, 0u, struck),
        select(0u, incoming, struck),
        select(0u, plans.amount, won & (action == SHARE)),
        eaten,
        round_fine(eaten * rates.digestion, drawn),
        struck,
        killed,
        won,
    );
}

// The host keeps the list long enough, and fails the run if a mutant ever goes missing.
fn list_mutant(position: u32) {
    count(MUTANTS, 1u);
    let entry = SLOT_COUNTERS + atomicAdd(&counters[MUTANT_COUNTER], 1u);
    if entry < arrayLength(&counters) {
        atomicStore(&counters[entry], position + 1u);
    }
}

// Puts a cell that has lived its tick, or its child, into the position that it won.
fn enter(at: vec2<u32>, intent: u32, inherited: u32, outcome: ptr<function, Outcome>) {
    let there = neighbour(at, direction_of(intent));
    var entrant = vec3(outcome.occupancy, outcome.vitals, inherited);
    if action_of(intent) == MOVE {
        outcome.occupancy = 0u;
    } else {
        let dowry = energy_of(outcome.vitals) / 2u;
        outcome.vitals = with_energy(outcome.vitals, energy_of(outcome.vitals) - dowry);
        let child = inherit(outcome.occupancy, inherited, position_at(there));
        entrant = vec3(child.x, with_memory(with_last_action(with_age(with_energy(outcome.vitals, dowry), 0u), IDLE), 0u), child.y);
        count(BIRTHS, 1u);
        if mutates(position_at(there)) {
            list_mutant(position_at(there));
        }
    }
    occupancy[index_at(there)] = entrant.x;
    vitals[index_at(there)] = entrant.y;
    traits[index_at(there)] = entrant.z;
}

// Whether a block's weather differs from place to place.
fn varies(in_block: u32) -> bool {
    return (LIGHT_VARIES || TEMPERATURE_VARIES || DOSE_VARIES) && supply_of(in_block) != 0u;
}

fn weather_at(at: vec2<u32>, in_block: u32) -> u32 {
    var weather = in_block;
    if varies(in_block) {
        let block = block_at(at);
        if LIGHT_VARIES {
            weather = with_light(weather, level_now(seasons_at(block.light, true, light_patches, at)));
        }
        if TEMPERATURE_VARIES {
            weather = with_temperature(weather, level_now(seasons_at(block.temperature, true, temperature_patches, at)));
        }
        if DOSE_VARIES {
            weather = with_dose(weather, level_now(seasons_at(block.dose, true, dose_patches, at)));
        }
    }
    return weather;
}

// A map's level at four positions of a column, a byte each.
fn levels_down(word: u32, patches: texture_2d<u32>, top: vec2<u32>) -> u32 {
    if word < FIRST_PATCH {
        return level_now(word) * EACH;
    }
    let places = place_in(word, top) + MAP_BLOCK * vec4(0u, 1u, 2u, 3u);
    return levels_now(vec4(
        seasons_in(patches, places.x),
        seasons_in(patches, places.y),
        seasons_in(patches, places.z),
        seasons_in(patches, places.w),
    ));
}

// The same for the light, the temperature and the dose. Only maps with patches have theirs read.
fn weather_down(top: vec2<u32>, in_block: u32) -> vec3<u32> {
    if !varies(in_block) {
        return vec3(light_of(in_block), temperature_of(in_block), dose_of(in_block)) * EACH;
    }
    let block = block_at(top);
    return vec3(
        levels_down(block.light, light_patches, top),
        levels_down(block.temperature, temperature_patches, top),
        levels_down(block.dose, dose_patches, top),
    );
}

fn weather_of(in_block: u32, down: vec3<u32>, nth: u32) -> u32 {
    let light = select(light_of(in_block), lane_of(down.x, nth), LIGHT_VARIES);
    let temperature = select(temperature_of(in_block), lane_of(down.y, nth), TEMPERATURE_VARIES);
    let dose = select(dose_of(in_block), lane_of(down.z, nth), DOSE_VARIES);
    return with_dose(with_temperature(with_light(0u, light), temperature), dose);
}

fn interact(at: vec2<u32>) {
    let in_block = claims[weather_word(at)];
    let cell = read_resident(index_at(at));
    let plans = read_plans(at);
    let weather = weather_at(at, in_block);
    let action = action_of(plans.intent);
    let fate = draw(FOR_FATE, position_at(at));
    let exchange = deal(plans, energy_of(cell.vitals), fate);
    var outcome = live(cell, plans.intent, exchange, weather, fate);
    if exchange.won && action < SHARE && outcome.death == SURVIVED {
        enter(at, plans.intent, cell.traits, &outcome);
    }
    count(ACTIONS + action - REST, 1u);
    sums.given += exchange.given;
    sums.digested += exchange.digested;
    sums.bites += u32(exchange.won & (action == ATTACK));
    settle(index_at(at), cell, outcome);
}

// Where in the tile a thread's nth quad starts.
fn quad_offset(thread: u32, nth: u32) -> vec2<u32> {
    let offset = 4u * (nth * THREADS + thread);
    return vec2(offset % THREADS, offset / THREADS);
}

// Notes which cells of a quad are solitary, and returns a one in the lane of each other cell.
fn triage(tile: vec2<u32>, thread: u32, nth: u32) -> u32 {
    let at = tile + quad_offset(thread, nth);
    let inside = at.x < world.width && at.y < world.height;
    let quad = select(0u, quad_at(at), inside);
    let intent = select(0u, intents[quad], inside);
    let living = ((intent + 0x7fu * EACH) & TOPS) >> 7u;
    let involved = ((intent | claims[quad]) / AIMED) & living;
    solitary[nth * THREADS + thread] = intent & ~(involved * 255u);
    return involved;
}

fn read_solitary(at: vec2<u32>, intent: u32) -> Resident {
    var cell = Resident();
    if intent != 0u {
        let index = index_at(at);
        cell = Resident(occupancy[index], vitals[index], traits[index], ground[index], 0u);
    }
    return cell;
}

fn live_solitary(at: vec2<u32>, read: Resident, physiology: u32, intent: u32, weather: u32) {
    if intent != 0u {
        var cell = read;
        cell.physiology = physiology;
        // It stays or becomes zero, so its bits need not be kept.
        cell.occupancy = 1u;
        // Spelling out that it does not aim lets the compiler drop the other actions.
        let unaimed = intent & ~AIMED;
        settle(index_at(at), cell, live(cell, unaimed, Exchange(), weather, draw(FOR_FATE, position_at(at))));
        sums.actions += 1u << (8u * action_of(unaimed));
    }
}

fn solitary_at(row: u32, thread: u32) -> u32 {
    return lane_of(solitary[(row * THREADS + thread) / 4u], thread % 4u);
}

// Four cells of a column. Each step issues its four reads together, to hide their wait.
fn apply_four(tile: vec2<u32>, row: u32, thread: u32, in_block: u32) {
    let top = tile + vec2(thread, row);
    let rows = top.y + vec4(0u, 1u, 2u, 3u);
    let down = weather_down(top, in_block);
    let intent = vec4(solitary_at(row, thread), solitary_at(row + 1u, thread), solitary_at(row + 2u, thread), solitary_at(row + 3u, thread));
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
    live_solitary(vec2(top.x, rows.x), a, physiology.x, intent.x, weather_of(in_block, down, 0u));
    live_solitary(vec2(top.x, rows.y), b, physiology.y, intent.y, weather_of(in_block, down, 1u));
    live_solitary(vec2(top.x, rows.z), c, physiology.z, intent.z, weather_of(in_block, down, 2u));
    live_solitary(vec2(top.x, rows.w), d, physiology.w, intent.w, weather_of(in_block, down, 3u));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_queue(thread);
    open_tallies(thread);
    let tile = vec2(group.x, tile_row(group, 2u)) * vec2(THREADS, TILE_ROWS);
    let in_block = claims[weather_word(vec2(min(tile.x + thread, world.width - 1u), tile.y))];
    var marks = 0u;
    for (var nth = 0u; nth < TILE_QUADS / THREADS; nth++) {
        marks |= triage(tile, thread, nth) << nth;
    }
    var share = enqueue(marks, thread);
    workgroupBarrier();

    if tile.x + thread < world.width {
        for (var row = 0u; row < TILE_ROWS; row += 4u) {
            apply_four(tile, row, thread, in_block);
        }
    }
    while remains_of(share) {
        let entry = take(&share);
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
