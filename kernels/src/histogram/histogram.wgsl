// Arithmetic guesses the bin, and the edges decide. A workgroup counts in its own memory first.

// How many values a thread asks for at once.
const BURST = 4u;
var<workgroup> near: array<atomic<u32>, NEAR_BINS>;

fn edge(nth: u32) -> u32 {
    return ordered(edges[nth]);
}

fn bin_of(bits: u32) -> u32 {
    var place = bitcast<f32>(bits);
    if IS_LOG {
        place = log2(place);
    }
    let guess = min(u32(clamp((place - job.origin) * job.scale, 0.0, f32(job.bins))), job.bins - 1u);
    let key = ordered(bits);
    if edge(guess) <= key && key < edge(guess + 1u) {
        return guess;
    }
    var low = 0u;
    var high = job.bins;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if edge(middle) <= key {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

fn count(raw: u32) {
    let bits = select(raw, 0u, raw == SIGN);
    // A NaN sorts beyond the infinities.
    if ordered(bits) < edge(0u) || ordered(bits) > edge(job.bins) {
        return;
    }
    let bin = bin_of(bits);
    if bin < NEAR_BINS {
        atomicAdd(&near[bin], 1u);
    } else {
        atomicAdd(&counts[bin], 1u);
    }
}

fn run(group: u32, thread: u32) {
    for (var bin = thread; bin < NEAR_BINS; bin += THREADS) {
        atomicStore(&near[bin], 0u);
    }
    workgroupBarrier();
    let end = min((group + 1u) * ITEMS_A_THREAD * THREADS, job.len);
    for (var first = group * ITEMS_A_THREAD * THREADS + thread; first < end; first += BURST * THREADS) {
        var burst: array<u32, BURST>;
        for (var turn = 0u; turn < BURST; turn++) { // unrolled
            burst[turn] = values[min(first + turn * THREADS, end - 1u)];
        }
        for (var turn = 0u; turn < BURST; turn++) { // unrolled
            count(select(NAN, burst[turn], first + turn * THREADS < end));
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < NEAR_BINS; bin += THREADS) {
        let found = atomicLoad(&near[bin]);
        if found != 0u {
            atomicAdd(&counts[bin], found);
        }
    }
}
