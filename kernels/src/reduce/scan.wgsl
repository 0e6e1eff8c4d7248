// Scans one block. Each thread sums a run of it, a few threads scan those sums, and each thread
// then adds its offset to its run. The runs have an odd length, so they start in different banks.

const BLOCK = THREADS * ITEMS_PER_THREAD;
const TOTALS_PER_THREAD = 16u;
var<workgroup> block: array<u32, BLOCK>;
var<workgroup> totals: array<u32, THREADS>;

// The sum of the threads' totals before this one's.
fn sum_before(thread: u32, total: u32) -> u32 {
    totals[thread] = total;
    workgroupBarrier();
    if thread < THREADS / TOTALS_PER_THREAD {
        var running_sum = 0u;
        for (var k = 0u; k < TOTALS_PER_THREAD; k++) { // unrolled
            running_sum = add(running_sum, totals[thread * TOTALS_PER_THREAD + k]);
            totals[thread * TOTALS_PER_THREAD + k] = running_sum;
        }
    }
    workgroupBarrier();
    var before = 0u;
    for (var last = TOTALS_PER_THREAD - 1u; last < thread; last += TOTALS_PER_THREAD) {
        before = add(before, totals[last]);
    }
    return add(before, select(0u, totals[max(thread, 1u) - 1u], thread % TOTALS_PER_THREAD > 0u));
}

fn run(group: u32, thread: u32) {
    let first = group * BLOCK + thread;
    let start = starts[group];
    for (var iteration = 0u; iteration < ITEMS_PER_THREAD; iteration++) { // unrolled
        let i = first + iteration * THREADS;
        block[thread + iteration * THREADS] = select(0u, input[min(i, params.len - 1u)], i < params.len);
    }
    workgroupBarrier();

    var within = array<u32, ITEMS_PER_THREAD + 1u>();
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        within[k + 1u] = add(within[k], block[thread * ITEMS_PER_THREAD + k]);
    }
    let before = sum_before(thread, within[ITEMS_PER_THREAD]);
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        block[thread * ITEMS_PER_THREAD + k] = add(before, select(within[k], within[k + 1u], params.inclusive != 0u));
    }
    workgroupBarrier();

    for (var iteration = 0u; iteration < ITEMS_PER_THREAD; iteration++) { // unrolled
        if first + iteration * THREADS < params.len {
            output[first + iteration * THREADS] = add(start, block[thread + iteration * THREADS]);
        }
    }
}
