// Counting what is there.

var<storage, read> occupancy: array<u32>;
var<storage, read> vitals: array<u32>;
var<storage, read> traits: array<u32>;
var<storage, read> ground: array<u32>;
var<storage, read> species: array<Species>;

struct Survey {
    // Open ground, nutrient, detritus and toxin.
    terrain: vec4<u32>,
    // Population, hunters and energy.
    life: vec3<u32>,
}

var<private> seen: Survey;
// Apart, since FXC may refuse to write an array in a struct by a loop's index.
var<private> trait_sums: array<u32, SURVEYED_TRAITS>;
var<private> trait_squares: array<u32, SURVEYED_TRAITS>;

fn survey_position(index: u32, cell: u32) {
    let underfoot = ground[index];
    seen.terrain += vec4(1u - wall_of(cell), nutrient_of(underfoot), detritus_of(underfoot), toxin_of(underfoot));
    if alive_of(cell) == 0u {
        return;
    }
    let inherited = traits[index];
    seen.life += vec3(1u, u32(diet_of(inherited) >= HUNTER_DIET), energy_of(vitals[index]));
    var values = surveyed(inherited, species[slot_of(cell)].physiology);
    for (var nth = 0u; nth < SURVEYED_TRAITS; nth++) {
        trait_sums[nth] += values[nth];
        trait_squares[nth] += values[nth] * values[nth];
    }
}

fn count_survey() {
    count(OPEN_GROUND, seen.terrain.x);
    count(IN_NUTRIENT, seen.terrain.y);
    count(IN_DETRITUS, seen.terrain.z);
    count(TOXIN, seen.terrain.w);
    count(POPULATION, seen.life.x);
    count(HUNTERS, seen.life.y);
    count(IN_CELLS, seen.life.z);
    for (var nth = 0u; nth < SURVEYED_TRAITS; nth++) {
        count(TRAIT_SUMS + nth, trait_sums[nth]);
        count(TRAIT_SQUARES + nth, trait_squares[nth]);
    }
}

// The first species to ask for a desk keeps it, and its heads are summed there. Without this,
// millions of additions would wait in line for the counter of a leading species.
var<workgroup> desk_holders: array<atomic<u32>, THREADS>;
var<workgroup> desk_heads: array<atomic<u32>, THREADS>;

// Heads by marker, and then by founder.
const LABELS = SLOT_COUNTERS - MARKER_COUNTERS;
var<workgroup> labelled: array<atomic<u32>, LABELS>;

// `kind` is a slot and a marker.
fn count_heads(kind: vec2<u32>, heads: u32) {
    let slot = kind.x;
    atomicAdd(&labelled[kind.y], heads);
    atomicAdd(&labelled[MARKERS + species[slot].founder], heads);
    let asked = atomicCompareExchangeWeak(&desk_holders[slot % THREADS], 0u, slot + 1u);
    if asked.exchanged || asked.old_value == slot + 1u {
        atomicAdd(&desk_heads[slot % THREADS], heads);
    } else {
        atomicAdd(&counters[SLOT_COUNTERS + slot], heads);
    }
}

// A barrier must follow.
fn open_heads(thread: u32) {
    atomicStore(&desk_holders[thread], 0u);
    atomicStore(&desk_heads[thread], 0u);
    for (var label = thread; label < LABELS; label += THREADS) {
        atomicStore(&labelled[label], 0u);
    }
}

// A barrier must come first.
fn close_heads(thread: u32) {
    let holder = atomicLoad(&desk_holders[thread]);
    if holder != 0u {
        atomicAdd(&counters[SLOT_COUNTERS + holder - 1u], atomicLoad(&desk_heads[thread]));
    }
    for (var label = thread; label < LABELS; label += THREADS) {
        let heads = atomicLoad(&labelled[label]);
        if heads != 0u {
            atomicAdd(&counters[MARKER_COUNTERS + label], heads);
        }
    }
}

@compute @workgroup_size(THREADS)
fn survey(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_heads(thread);
    open_tallies(thread);
    // Kin stand together, so a run of one kind down the column is one addition.
    var kind = vec2(0u);
    var run = 0u;
    for (var row = 0u; row < TILE_ROWS; row++) {
        let offset = offset_of(group, thread, row);
        if !covers(offset) {
            continue;
        }
        let index = index_at(in_world(offset));
        let cell = occupancy[index];
        survey_position(index, cell);
        if alive_of(cell) != 0u {
            let next = vec2(slot_of(cell), marker(vitals[index], traits[index]));
            if run != 0u && any(next != kind) {
                count_heads(kind, run);
                run = 0u;
            }
            kind = next;
            run++;
        }
    }
    if run != 0u {
        count_heads(kind, run);
    }
    count_survey();
    close_tallies(group, thread);
    close_heads(thread);
}
