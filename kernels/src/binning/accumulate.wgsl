// The loop that both passes share: it calls `merge` with each value's `contribution`. A workgroup
// accumulates the first LOCAL_BINS bins in workgroup memory, and merges them into `totals` at the
// end.

// A thread issues this many loads before it uses any, to hide their latency.
const LOADS_IN_FLIGHT = 8u;
var<workgroup> local_bins: array<atomic<u32>, 3u * LOCAL_BINS>;

// Adds to one word of a bin, and returns its previous value, or 0 if there is nothing to add.
fn add_to(is_local: bool, bin: u32, word: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 0u;
    }
    if is_local {
        return atomicAdd(&local_bins[word * LOCAL_BINS + bin], amount);
    }
    return atomicAdd(&totals[word * params.bins + bin], amount);
}

fn run(group: u32, thread: u32) {
    for (var word = thread; word < 3u * LOCAL_BINS; word += THREADS) {
        atomicStore(&local_bins[word], 0u);
    }
    workgroupBarrier();
    let end = min((group + 1u) * VALUES_PER_GROUP, params.len);
    for (var first = group * VALUES_PER_GROUP + thread; first < end; first += LOADS_IN_FLIGHT * THREADS) {
        var bins: array<u32, LOADS_IN_FLIGHT>;
        var contributions: array<vec3u, LOADS_IN_FLIGHT>;
        for (var iteration = 0u; iteration < LOADS_IN_FLIGHT; iteration++) { // unrolled
            let i = min(first + iteration * THREADS, end - 1u);
            let key = keys[i / COLUMNS];
            let is_valid = key < params.keys && i == first + iteration * THREADS;
            bins[iteration] = select(0u, key * COLUMNS + i % COLUMNS, is_valid);
            contributions[iteration] = select(vec3u(), contribution(bins[iteration], values[i]), is_valid);
        }
        for (var iteration = 0u; iteration < LOADS_IN_FLIGHT; iteration++) { // unrolled
            merge(ARE_ALL_LOCAL || bins[iteration] < LOCAL_BINS, bins[iteration], contributions[iteration]);
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < min(LOCAL_BINS, params.bins); bin += THREADS) {
        let words = vec3(0u, 1u, 2u) * LOCAL_BINS + bin;
        merge(false, bin, vec3(atomicLoad(&local_bins[words.x]), atomicLoad(&local_bins[words.y]), atomicLoad(&local_bins[words.z])));
    }
}
