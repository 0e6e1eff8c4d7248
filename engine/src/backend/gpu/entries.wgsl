// Moving chosen entries of the species table to and from the host. `entries.rs` lays the list out.

var<storage, read_write> counters: array<atomic<u32>>;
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

// The length counts them all, even if the list is too short.
@compute @workgroup_size(THREADS)
fn list_newborn(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_for(id);
    if slot < RESERVED_SLOTS || slot >= arrayLength(&free) {
        return;
    }
    let is_recent = origins[slot * ORIGIN_WORDS + BORN_WORD] - listed(FIRST_TICK) < listed(TICK_COUNT);
    let row = origins[slot * ORIGIN_WORDS + POSITION_WORD] / world.width;
    if is_recent && row - listed(FIRST_SKIPPED_ROW) >= listed(SKIPPED_ROWS) && species[slot * SPECIES_WORDS + TAKEN_WORD] == UNLISTED {
        let entry = LIST_HEADER + atomicAdd(&list[LIST_LENGTH], 1u);
        if entry < arrayLength(&list) {
            atomicStore(&list[entry], slot);
        }
    }
}
