// A value's bin is estimated by arithmetic, checked against the edges, and found by binary search
// if the estimate is wrong. A workgroup counts the first LOCAL_BINS bins in workgroup memory.

// A thread issues this many loads before it uses any, to hide their latency.
const LOADS_IN_FLIGHT = 4u;
var<workgroup> local_bins: array<atomic<u32>, LOCAL_BINS>;

fn edge(nth: u32) -> u32 {
    return sort_key(edges[nth]);
}

fn bin_of(bits: u32) -> u32 {
    var position = bitcast<f32>(bits);
    if IS_LOG {
        position = log2(position);
    }
    let guess = min(u32(clamp((position - params.origin) * params.scale, 0.0, f32(params.bins))), params.bins - 1u);
    let key = sort_key(bits);
    if edge(guess) <= key && key < edge(guess + 1u) {
        return guess;
    }
    var low = 0u;
    var high = params.bins;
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
    if sort_key(bits) < edge(0u) || sort_key(bits) > edge(params.bins) {
        return;
    }
    let bin = bin_of(bits);
    if bin < LOCAL_BINS {
        atomicAdd(&local_bins[bin], 1u);
    } else {
        atomicAdd(&counts[bin], 1u);
    }
}

fn run(group: u32, thread: u32) {
    for (var bin = thread; bin < LOCAL_BINS; bin += THREADS) {
        atomicStore(&local_bins[bin], 0u);
    }
    workgroupBarrier();
    let end = min((group + 1u) * ITEMS_PER_THREAD * THREADS, params.len);
    for (var first = group * ITEMS_PER_THREAD * THREADS + thread; first < end; first += LOADS_IN_FLIGHT * THREADS) {
        var loaded: array<u32, LOADS_IN_FLIGHT>;
        for (var iteration = 0u; iteration < LOADS_IN_FLIGHT; iteration++) { // unrolled
            loaded[iteration] = values[min(first + iteration * THREADS, end - 1u)];
        }
        for (var iteration = 0u; iteration < LOADS_IN_FLIGHT; iteration++) { // unrolled
            count(select(NAN, loaded[iteration], first + iteration * THREADS < end));
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < LOCAL_BINS; bin += THREADS) {
        let found = atomicLoad(&local_bins[bin]);
        if found != 0u {
            atomicAdd(&counts[bin], found);
        }
    }
}
