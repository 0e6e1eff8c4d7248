// Each thread sums a run of the block, a few threads scan those sums, and each finishes its run.
// Runs of an odd length start in different banks.

const BLOCK = THREADS * ITEMS_A_THREAD;
const TEAM = 16u;
var<workgroup> block: array<u32, BLOCK>;
var<workgroup> totals: array<u32, THREADS>;

// The sum of the threads' totals before this one's.
fn sum_before(thread: u32, total: u32) -> u32 {
    totals[thread] = total;
    workgroupBarrier();
    if thread < THREADS / TEAM {
        var so_far = 0u;
        for (var k = 0u; k < TEAM; k++) { // unrolled
            so_far = add(so_far, totals[thread * TEAM + k]);
            totals[thread * TEAM + k] = so_far;
        }
    }
    workgroupBarrier();
    var before = 0u;
    for (var last = TEAM - 1u; last < thread; last += TEAM) {
        before = add(before, totals[last]);
    }
    return add(before, select(0u, totals[max(thread, 1u) - 1u], thread % TEAM > 0u));
}

fn run(group: u32, thread: u32) {
    let first = group * BLOCK + thread;
    let start = starts[group];
    for (var turn = 0u; turn < ITEMS_A_THREAD; turn++) { // unrolled
        let i = first + turn * THREADS;
        block[thread + turn * THREADS] = select(0u, input[min(i, job.len - 1u)], i < job.len);
    }
    workgroupBarrier();

    var within = array<u32, ITEMS_A_THREAD + 1u>();
    for (var k = 0u; k < ITEMS_A_THREAD; k++) { // unrolled
        within[k + 1u] = add(within[k], block[thread * ITEMS_A_THREAD + k]);
    }
    let before = sum_before(thread, within[ITEMS_A_THREAD]);
    for (var k = 0u; k < ITEMS_A_THREAD; k++) { // unrolled
        block[thread * ITEMS_A_THREAD + k] = add(before, select(within[k], within[k + 1u], job.inclusive != 0u));
    }
    workgroupBarrier();

    for (var turn = 0u; turn < ITEMS_A_THREAD; turn++) { // unrolled
        if first + turn * THREADS < job.len {
            output[first + turn * THREADS] = add(start, block[thread + turn * THREADS]);
        }
    }
}
