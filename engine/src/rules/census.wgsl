// Counting what is there. A census is a survey that also frees the slots of extinct species.

var<storage, read> occupancy: array<u32>;
var<storage, read> vitals: array<u32>;
var<storage, read> traits: array<u32>;
var<storage, read> ground: array<u32>;
var<storage, read_write> species: array<Species>;

struct Survey {
    // Walls, nutrient, detritus and toxin.
    terrain: vec4<u32>,
    // Population, hunters and energy.
    life: vec3<u32>,
    drifting: vec3<u32>,
    drifting_squares: vec3<u32>,
    stepwise: vec4<u32>,
    stepwise_squares: vec4<u32>,
}

var<private> seen: Survey;

fn survey_position(index: u32, cell: u32) {
    let underfoot = ground[index];
    seen.terrain += vec4(wall_of(cell), nutrient_of(underfoot), detritus_of(underfoot), toxin_of(underfoot));
    if alive_of(cell) == 0u {
        return;
    }
    let inherited = traits[index];
    let physiology = species[slot_of(cell)].physiology;
    seen.life += vec3(1u, u32(diet_of(inherited) >= HUNTER_DIET), energy_of(vitals[index]));
    let drifting = vec3(diet_of(inherited), armour_of(inherited), optimum_of(inherited));
    let stepwise = vec4(resistance_of(physiology), immunity_of(physiology), affinity_of(physiology), growth_of(physiology));
    seen.drifting += drifting;
    seen.drifting_squares += drifting * drifting;
    seen.stepwise += stepwise;
    seen.stepwise_squares += stepwise * stepwise;
}

fn count_survey() {
    count(WALLS, seen.terrain.x);
    count(IN_NUTRIENT, seen.terrain.y);
    count(IN_DETRITUS, seen.terrain.z);
    count(TOXIN, seen.terrain.w);
    count(POPULATION, seen.life.x);
    count(HUNTERS, seen.life.y);
    count(IN_CELLS, seen.life.z);
    for (var nth = 0u; nth < 3u; nth++) {
        count(TRAIT_SUMS + nth, seen.drifting[nth]);
        count(TRAIT_SQUARES + nth, seen.drifting_squares[nth]);
    }
    for (var nth = 0u; nth < 4u; nth++) {
        count(TRAIT_SUMS + 3u + nth, seen.stepwise[nth]);
        count(TRAIT_SQUARES + 3u + nth, seen.stepwise_squares[nth]);
    }
}

// The first species to ask for a desk keeps it, and its heads are summed there. Without this,
// millions of additions would wait in line for the counter of a leading species.
var<workgroup> desk_holders: array<atomic<u32>, THREADS>;
var<workgroup> desk_heads: array<atomic<u32>, THREADS>;

fn count_heads(slot: u32, heads: u32) {
    let asked = atomicCompareExchangeWeak(&desk_holders[slot % THREADS], 0u, slot + 1u);
    if asked.exchanged || asked.old_value == slot + 1u {
        atomicAdd(&desk_heads[slot % THREADS], heads);
    } else {
        atomicAdd(&counters[SLOT_COUNTERS + slot], heads);
    }
}

@compute @workgroup_size(THREADS)
fn survey(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    atomicStore(&desk_holders[thread], 0u);
    atomicStore(&desk_heads[thread], 0u);
    open_tallies(thread);
    let top = group.xy * vec2(THREADS, TILE_ROWS) + vec2(thread, 0u);
    // Kin stand together, so a run of one species down the column is one addition.
    var slot = 0u;
    var run = 0u;
    for (var y = top.y; y < min(top.y + TILE_ROWS, world.height) && top.x < world.width; y++) {
        let index = index_at(vec2(top.x, y));
        let cell = occupancy[index];
        survey_position(index, cell);
        if alive_of(cell) != 0u {
            if run != 0u && slot_of(cell) != slot {
                count_heads(slot, run);
                run = 0u;
            }
            slot = slot_of(cell);
            run++;
        }
    }
    if run != 0u {
        count_heads(slot, run);
    }
    count_survey();
    close_tallies(group, thread);
    let holder = atomicLoad(&desk_holders[thread]);
    if holder != 0u {
        atomicAdd(&counters[SLOT_COUNTERS + holder - 1u], atomicLoad(&desk_heads[thread]));
    }
}

@compute @workgroup_size(THREADS)
fn free_extinct(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < world.slots && atomicLoad(&counters[SLOT_COUNTERS + id.x]) == 0u {
        species[id.x].taken = 0u;
    }
}

@compute @workgroup_size(THREADS)
fn count_species(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_tallies(thread);
    let slot = group.x * THREADS + thread;
    if slot < world.slots && atomicLoad(&counters[SLOT_COUNTERS + slot]) != 0u {
        atomicStore(&counters[SLOT_COUNTERS + slot], 0u);
        count(LIVING_SPECIES, 1u);
    }
    close_tallies(group, thread);
}
