// Merges the `tally` of each value into its bin's three words, by `merge`. A workgroup keeps the
// first bins in its own memory until it is done.

// How many values a thread asks for at once.
const BURST = 8u;
var<workgroup> near: array<atomic<u32>, 3u * NEAR_BINS>;

// Gives what the word held before.
fn add_to(is_near: bool, bin: u32, word: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 0u;
    }
    if is_near {
        return atomicAdd(&near[word * NEAR_BINS + bin], amount);
    }
    return atomicAdd(&tallies[word * job.bins + bin], amount);
}

fn run(group: u32, thread: u32) {
    for (var word = thread; word < 3u * NEAR_BINS; word += THREADS) {
        atomicStore(&near[word], 0u);
    }
    workgroupBarrier();
    let end = min((group + 1u) * VALUES_A_GROUP, job.len);
    for (var first = group * VALUES_A_GROUP + thread; first < end; first += BURST * THREADS) {
        var bins: array<u32, BURST>;
        var found: array<vec3u, BURST>;
        for (var turn = 0u; turn < BURST; turn++) { // unrolled
            let i = min(first + turn * THREADS, end - 1u);
            let key = keys[i / COLUMNS];
            let counts = key < job.keys && i == first + turn * THREADS;
            bins[turn] = select(0u, key * COLUMNS + i % COLUMNS, counts);
            found[turn] = select(vec3u(), tally(bins[turn], values[i]), counts);
        }
        for (var turn = 0u; turn < BURST; turn++) { // unrolled
            merge(ARE_ALL_NEAR || bins[turn] < NEAR_BINS, bins[turn], found[turn]);
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < min(NEAR_BINS, job.bins); bin += THREADS) {
        let words = vec3(0u, 1u, 2u) * NEAR_BINS + bin;
        merge(false, bin, vec3(atomicLoad(&near[words.x]), atomicLoad(&near[words.y]), atomicLoad(&near[words.z])));
    }
}
