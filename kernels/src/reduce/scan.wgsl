// Each thread sums a run of the block, the threads scan their sums, and each finishes its run.

const BLOCK = THREADS * ITEMS_A_THREAD;
var<workgroup> block: array<u32, BLOCK + BLOCK / 32u>;
var<workgroup> totals: array<u32, THREADS>;

// A gap after every 32 puts the threads' runs in different banks.
fn place(i: u32) -> u32 {
    return i + i / 32u;
}

fn run(group: u32, thread: u32) {
    let first = group * BLOCK;
    for (var i = thread; i < BLOCK; i += THREADS) {
        block[place(i)] = select(0u, input[min(first + i, job.len - 1u)], first + i < job.len);
    }
    workgroupBarrier();

    var total = 0u;
    for (var k = 0u; k < ITEMS_A_THREAD; k++) {
        total = add(total, block[place(thread * ITEMS_A_THREAD + k)]);
    }
    totals[thread] = total;
    for (var reach = 1u; reach < THREADS; reach *= 2u) {
        workgroupBarrier();
        if thread >= reach {
            total = add(totals[thread - reach], total);
        }
        workgroupBarrier();
        totals[thread] = total;
    }
    workgroupBarrier();

    var before = select(0u, totals[max(thread, 1u) - 1u], thread > 0u);
    for (var k = 0u; k < ITEMS_A_THREAD; k++) {
        let at = place(thread * ITEMS_A_THREAD + k);
        let after = add(before, block[at]);
        block[at] = select(before, after, job.inclusive != 0u);
        before = after;
    }
    workgroupBarrier();

    for (var i = thread; i < BLOCK && first + i < job.len; i += THREADS) {
        output[first + i] = add(starts[group], block[place(i)]);
    }
}
