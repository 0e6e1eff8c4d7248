// Lists a cell for `found_species`.

// The host keeps the list long enough.
fn list_founder(at: vec2<u32>) {
    let entry = SLOT_COUNTERS + atomicAdd(&counters[MUTANT_COUNTER], 1u);
    if entry < arrayLength(&counters) {
        atomicStore(&counters[entry], index_at(at) + 1u);
    }
}
