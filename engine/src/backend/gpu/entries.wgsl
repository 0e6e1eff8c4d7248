// Finding entries of the species table, and moving them to and from the host. `entries.rs` lays the list out.

var<storage, read_write> counters: array<atomic<u32>>;
var<storage, read_write> occupancy: array<u32>;
var<storage, read_write> species: array<u32>;
var<storage, read_write> origins: array<u32>;
var<storage, read_write> list: array<atomic<u32>>;

fn listed(nth: u32) -> u32 {
    return atomicLoad(&list[nth]);
}

// Where the nth entry's species starts in the list. Its origin follows.
fn entry_start(nth: u32) -> u32 {
    return LIST_HEADER + listed(LIST_LENGTH) + nth * (SPECIES_WORDS + ORIGIN_WORDS);
}

@compute @workgroup_size(THREADS)
fn read_entries(@builtin(global_invocation_id) id: vec3<u32>) {
    let nth = slot_for(id);
    if nth >= listed(LIST_LENGTH) {
        return;
    }
    let slot = listed(LIST_HEADER + nth);
    let start = entry_start(nth);
    for (var word = 0u; word < SPECIES_WORDS; word++) {
        atomicStore(&list[start + word], species[slot * SPECIES_WORDS + word]);
    }
    for (var word = 0u; word < ORIGIN_WORDS; word++) {
        atomicStore(&list[start + SPECIES_WORDS + word], origins[slot * ORIGIN_WORDS + word]);
    }
}

@compute @workgroup_size(THREADS)
fn add_entries(@builtin(global_invocation_id) id: vec3<u32>) {
    let nth = slot_for(id);
    if nth >= listed(LIST_LENGTH) {
        return;
    }
    let slot = take_slot();
    let start = entry_start(nth);
    atomicStore(&list[LIST_HEADER + nth], slot);
    for (var word = 0u; word < SPECIES_WORDS; word++) {
        species[slot * SPECIES_WORDS + word] = listed(start + word);
    }
    for (var word = 0u; word < ORIGIN_WORDS; word++) {
        origins[slot * ORIGIN_WORDS + word] = listed(start + SPECIES_WORDS + word);
    }
}

@compute @workgroup_size(THREADS)
fn keep_entries(@builtin(global_invocation_id) id: vec3<u32>) {
    let nth = slot_for(id);
    if nth < listed(LIST_LENGTH) {
        atomicAdd(&counters[SLOT_COUNTERS + listed(LIST_HEADER + nth)], 1u);
    }
}

// The length counts it even if the list is too short.
fn append(slot: u32) {
    let entry = LIST_HEADER + atomicAdd(&list[LIST_LENGTH], 1u);
    if entry < arrayLength(&list) {
        atomicStore(&list[entry], slot);
    }
}

@compute @workgroup_size(THREADS)
fn list_newborn(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_for(id);
    if slot < RESERVED_SLOTS || slot >= arrayLength(&free) {
        return;
    }
    let is_recent = origins[slot * ORIGIN_WORDS + BORN_WORD] - listed(RANGE_START) < listed(RANGE_LENGTH);
    let row = origins[slot * ORIGIN_WORDS + POSITION_WORD] / world.width;
    if is_recent && row - listed(FIRST_SKIPPED_ROW) >= listed(SKIPPED_ROWS) && species[slot * SPECIES_WORDS + TAKEN_WORD] == UNLISTED {
        append(slot);
    }
}

// The slot of the nth position of the range, or zero beyond that.
fn slot_in_range(nth: u32) -> u32 {
    if nth >= listed(RANGE_LENGTH) {
        return 0u;
    }
    return slot_of(occupancy[listed(RANGE_START) + nth]);
}

// It marks each slot's counter, so that only one thread lists it.
@compute @workgroup_size(THREADS)
fn list_slots(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_in_range(slot_for(id));
    if slot >= RESERVED_SLOTS && atomicLoad(&counters[SLOT_COUNTERS + slot]) == 0u {
        if atomicExchange(&counters[SLOT_COUNTERS + slot], 1u) == 0u {
            append(slot);
        }
    }
}

@compute @workgroup_size(THREADS)
fn clear_marks(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_in_range(slot_for(id));
    if slot >= RESERVED_SLOTS {
        atomicStore(&counters[SLOT_COUNTERS + slot], 0u);
    }
}

// The new slots follow the old ones, which are in order and hold that of every mutant cell in the range.
@compute @workgroup_size(THREADS)
fn renumber(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_in_range(slot_for(id));
    if slot < RESERVED_SLOTS {
        return;
    }
    var found = LIST_HEADER;
    for (var left = listed(LIST_LENGTH); left > 1u; left -= left / 2u) {
        found += select(0u, left / 2u, listed(found + left / 2u) <= slot);
    }
    let index = listed(RANGE_START) + slot_for(id);
    occupancy[index] = with_slot(occupancy[index], listed(found + listed(LIST_LENGTH)));
}
