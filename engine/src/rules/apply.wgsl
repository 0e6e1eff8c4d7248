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
var<storage, read> claims: array<u32>;

var<workgroup> queue: array<u32, THREADS * TILE_ROWS>;
var<workgroup> queued: atomic<u32>;

// What every cell adds to, summed in registers first.
struct Sums {
    light: u32,
    uptake: u32,
    heat: u32,
    // A byte for each solitary action.
    actions: u32,
}

var<private> sums: Sums;

fn byte_at(word: u32, index: u32) -> u32 {
    return (word >> (8u * (index % 4u))) & 255u;
}

fn intent_at(index: u32) -> u32 {
    return byte_at(intents[index / 4u], index);
}

fn amount_at(index: u32) -> u32 {
    return byte_at(intents[(world.padded_area + index) / 4u], index);
}

fn claim_at(index: u32) -> u32 {
    return byte_at(claims[index / 4u], index);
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

// A bite or a gift from the neighbour that won this position, unless it was struck itself.
fn receive(at: vec2<u32>, energy: u32) -> Exchange {
    let claim = claim_at(index_at(at));
    var exchange = Exchange(0u, 0u, 0u, action_of(claim) == ATTACK, false);
    if claim == 0u {
        return exchange;
    }
    let source = index_at(neighbour(at, opposite(direction_of(claim))));
    let amount = select(amount_at(source), 0u, action_of(claim_at(source)) == ATTACK);
    if exchange.struck {
        exchange.lost = amount;
        exchange.devoured = amount != 0u && amount == energy;
    } else {
        exchange.gained = amount;
    }
    return exchange;
}

fn enter(at: vec2<u32>, cell: u32, own: u32, inherited: u32) {
    let index = index_at(at);
    occupancy[index] = cell;
    vitals[index] = own;
    traits[index] = inherited;
}

// Settles a cell's dealings with its neighbours, lives its tick, and then lets it move or divide.
fn interact(at: vec2<u32>) {
    let here = index_at(at);
    let before = read_resident(here);
    var cell = before;
    let intent = intent_at(here);
    let action = action_of(intent);
    var exchange = receive(at, energy_of(cell.vitals));
    let there = neighbour(at, direction_of(intent));
    let acts = action >= MOVE && !exchange.struck;
    let won = acts & (claim_at(index_at(there)) == intent);
    if acts {
        cell.occupancy = with_heading(cell.occupancy, direction_of(intent));
    }
    if won && action >= SHARE {
        let amount = amount_at(here);
        if action == SHARE {
            exchange.lost = amount;
            count(SHARED, amount);
        } else {
            let digested = (amount * rates.digestion) >> FINE_BITS;
            exchange.gained += digested;
            exchange.droppings = amount - digested;
            count(PREY_INTAKE, digested);
            count(BITES, 1u);
        }
    }
    count(ACTIONS + action - REST, 1u);

    var outcome = live(cell, intent, exchange, weather_at(at), draw(FOR_FATE, position_at(at)));
    if won && action < SHARE && outcome.death == SURVIVED {
        if action == MOVE {
            enter(there, outcome.occupancy, outcome.vitals, cell.traits);
            outcome.occupancy = 0u;
        } else {
            let dowry = energy_of(outcome.vitals) / 2u;
            outcome.vitals = with_energy(outcome.vitals, energy_of(outcome.vitals) - dowry);
            let child = inherit(outcome.occupancy, cell.traits, position_at(there));
            enter(there, child.x, with_energy(with_marker(0u, marker_of(outcome.vitals)), dowry), child.y);
            count(BIRTHS, 1u);
            if mutates(position_at(there)) {
                count(MUTANTS, 1u);
                bid(position_at(there));
            }
        }
    }
    settle(here, before, outcome);
}

// The intent of a cell that neither aims nor is aimed at, or zero. Other cells join the queue.
fn triage(intent: u32, claim: u32, place: u32) -> u32 {
    if intent == 0u || ((intent | claim) & AIMED) == 0u {
        return intent;
    }
    queue[atomicAdd(&queued, 1u)] = place;
    return 0u;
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
        // Spelling out that it does not aim lets the compiler drop the other actions.
        let unaimed = intent & ~AIMED;
        settle(index_at(at), cell, live(cell, unaimed, Exchange(), weather, draw(FOR_FATE, position_at(at))));
        sums.actions += 1u << (8u * action_of(unaimed));
    }
}

// Four cells of a column. Each step issues its four reads together, to hide their wait.
fn apply_four(top: vec2<u32>, place: u32, weather: u32) {
    let rows = top.y + vec4(0u, 1u, 2u, 3u);
    let index = min(rows, vec4(world.height - 1u)) * world.pitch + top.x;
    let written = vec4(intent_at(index.x), intent_at(index.y), intent_at(index.z), intent_at(index.w));
    let claim = vec4(claim_at(index.x), claim_at(index.y), claim_at(index.z), claim_at(index.w));
    let any = select(vec4(0u), written, rows < vec4(world.height));
    let intent = vec4(
        triage(any.x, claim.x, place),
        triage(any.y, claim.y, place + THREADS),
        triage(any.z, claim.z, place + 2u * THREADS),
        triage(any.w, claim.w, place + 3u * THREADS),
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
    live_solitary(vec2(top.x, rows.x), a, physiology.x, intent.x, weather);
    live_solitary(vec2(top.x, rows.y), b, physiology.y, intent.y, weather);
    live_solitary(vec2(top.x, rows.z), c, physiology.z, intent.z, weather);
    live_solitary(vec2(top.x, rows.w), d, physiology.w, intent.w, weather);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&queued, 0u);
    }
    open_tallies(thread);
    let tile = group.xy * vec2(THREADS, TILE_ROWS);
    if tile.x + thread < world.width {
        let weather = weather_at(tile + vec2(thread, 0u));
        for (var row = 0u; row < TILE_ROWS; row += 4u) {
            apply_four(tile + vec2(thread, row), row * THREADS + thread, weather);
        }
    }
    workgroupBarrier();

    let waiting = atomicLoad(&queued);
    for (var next = thread; next < waiting; next += THREADS) {
        interact(tile + vec2(queue[next] % THREADS, queue[next] / THREADS));
    }
    count(LIGHT_INTAKE, sums.light);
    count(GROUND_INTAKE, sums.uptake);
    count(HEAT, sums.heat);
    count(ACTIONS, byte_at(sums.actions, REST));
    count(ACTIONS + FEED - REST, byte_at(sums.actions, FEED));
    count(ACTIONS + SECRETE - REST, byte_at(sums.actions, SECRETE));
    close_tallies(group, thread);
}
