// What follows a survey, for each slot of the species table.

var<storage, read_write> counters: array<atomic<u32>>;
var<storage, read_write> species: array<Species>;
var<storage, read> origins: array<Origin>;
var<storage, read_write> newcomers: array<Newcomer>;

// The host sorts the list, so its order reaches nothing.
@compute @workgroup_size(THREADS)
fn list_newcomers(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < world.slots && species[id.x].taken == UNLISTED {
        newcomers[atomicAdd(&counters[NEWCOMER_COUNTER], 1u)] = Newcomer(species[id.x], origins[id.x], id.x, 0u, 0u, 0u);
    }
}

@compute @workgroup_size(THREADS)
fn free_extinct(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < world.slots {
        species[id.x].taken = select(0u, LISTED, atomicLoad(&counters[SLOT_COUNTERS + id.x]) != 0u);
    }
}

@compute @workgroup_size(THREADS)
fn clear_heads(@builtin(global_invocation_id) id: vec3<u32>) {
    if NEWCOMER_COUNTER + id.x < SLOT_COUNTERS + world.slots {
        atomicStore(&counters[NEWCOMER_COUNTER + id.x], 0u);
    }
}
