// Gives a cell that a declared rule listed a new species, with the genome that it has.

// The sites of founders follow those of mutants, since a cell can be both in one tick.
fn found_species_at(index: u32) {
    let at = vec2(index % world.pitch, index / world.pitch);
    let position = position_at(at);
    let cell = occupancy[index];
    if alive_of(cell) == 0u {
        return;
    }
    var founded = species[slot_of(cell)];
    founded.hue = drift_hue(founded.hue, position);
    founded.taken = UNLISTED;
    // In two steps, since the area may be 2^32.
    let source = with_later_site(with_later_site(origin(slot_of(cell), position), world.width * world.whole_height - 1u), 1u);
    let slot = take_slot();
    species[slot] = founded;
    origins[slot] = source;
    occupancy[index] = with_slot(cell, slot);
    count(MUTANTS, u32(is_own(at.y)));
    count(SPECIATIONS, u32(is_own(at.y)));
}

// Founders use the list of mutants, which speciate has emptied.
@compute @workgroup_size(THREADS)
fn found_species(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    open_tallies(thread);
    let first = SLOT_COUNTERS + group.x * THREADS + thread;
    if first == SLOT_COUNTERS {
        atomicStore(&counters[MUTANT_COUNTER], 0u);
    }
    for (var entry = first; entry < arrayLength(&counters); entry += groups.x * THREADS) {
        let listed = atomicExchange(&counters[entry], 0u);
        if listed == 0u {
            break;
        }
        found_species_at(listed - 1u);
    }
    close_tallies(group, thread);
}
