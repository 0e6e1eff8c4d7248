// All threads load the block's products into workgroup memory, and then each sums a row. The sum of
// every RUN products is stored after them, so that a long row takes few additions and does not
// stall its warp.

const RUN = 16u;
const RUN_SUMS = BLOCK + BLOCK / 32u;
var<workgroup> terms: array<f32, RUN_SUMS + BLOCK / RUN>;

// A word of padding after every 32 puts the runs in different banks.
fn padded_index(product: u32) -> u32 {
    return product + product / 32u;
}

fn span_of(sum: u32, nonzeros: vec2u) -> vec2u {
    if ARE_PIECES {
        return nonzeros - nonzeros.x;
    }
    return vec2(offsets[sum], offsets[sum + 1u]) - nonzeros.x;
}

fn sum_span(span: vec2u) -> f32 {
    var sum = 0.0;
    for (var i = span.x; i < span.y;) {
        let is_whole = i % RUN == 0u && i + RUN <= span.y;
        sum += terms[select(padded_index(i), RUN_SUMS + i / RUN, is_whole)];
        i += select(1u, RUN, is_whole);
    }
    return sum;
}

fn run(group: u32, thread: u32) {
    let block = blocks[group];
    for (var iteration = 0u; iteration < NONZEROS_PER_THREAD; iteration++) { // unrolled
        let at = min(block.z + thread + iteration * THREADS, max(block.w, 1u) - 1u);
        terms[padded_index(thread + iteration * THREADS)] = values[at] * x[columns[at]];
    }
    // Loaded before the barrier, so that its latency overlaps that of the loads above.
    let first_span = span_of(min(block.x + thread, block.y - 1u), block.zw);
    workgroupBarrier();

    if thread < BLOCK / RUN {
        var sum = 0.0;
        for (var k = 0u; k < RUN; k++) { // unrolled
            sum += terms[padded_index(thread * RUN) + k];
        }
        terms[RUN_SUMS + thread] = sum;
    }
    workgroupBarrier();

    if block.x + thread < block.y {
        sums[block.x + thread] = sum_span(first_span);
    }
    for (var nth = block.x + thread + THREADS; nth < block.y; nth += THREADS) {
        sums[nth] = sum_span(span_of(nth, block.zw));
    }
}
