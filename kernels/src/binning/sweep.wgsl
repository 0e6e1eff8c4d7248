// Merges the `tally` of each value into its bin's three words, by `merge`. A workgroup keeps the
// first bins in its own memory until it is done.

const NEAR_BINS = 1024u;
var<workgroup> near: array<atomic<u32>, 3u * NEAR_BINS>;

// Gives what the word held before.
fn add_to(is_near: bool, word: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 0u;
    }
    if is_near {
        return atomicAdd(&near[word], amount);
    }
    return atomicAdd(&tallies[word], amount);
}

fn run(group: u32, thread: u32) {
    let near_bins = min(NEAR_BINS, job.keys * job.columns);
    for (var word = thread; word < 3u * near_bins; word += THREADS) {
        atomicStore(&near[word], 0u);
    }
    workgroupBarrier();
    let end = min((group + 1u) * ITEMS_A_THREAD * THREADS, job.len);
    for (var i = group * ITEMS_A_THREAD * THREADS + thread; i < end; i += THREADS) {
        let key = keys[i / job.columns];
        if key < job.keys {
            let bin = key * job.columns + i % job.columns;
            merge(bin < NEAR_BINS, 3u * bin, tally(bin, values[i]));
        }
    }
    workgroupBarrier();
    for (var word = 3u * thread; word < 3u * near_bins; word += 3u * THREADS) {
        let found = vec3(atomicLoad(&near[word]), atomicLoad(&near[word + 1u]), atomicLoad(&near[word + 2u]));
        merge(false, word, found);
    }
}
