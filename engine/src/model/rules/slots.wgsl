// Taking a free slot of the species table.

var<storage, read> free: array<u32>;

// Freed slots are taken first, so that the table's end stays unused and need not be read. The host
// reserves enough slots, and fails the run if they ever run out.
fn take_slot() -> u32 {
    let listed = atomicLoad(&counters[FREE_COUNTER]);
    let unused = atomicLoad(&counters[UNUSED_COUNTER]);
    let nth = atomicAdd(&counters[TAKEN_COUNTER], 1u);
    if nth < listed {
        return free[nth];
    }
    return min(unused + nth - listed, arrayLength(&free) - 1u);
}
