// All threads stream the block's products in, and then each adds up a row. The sums of runs of
// products stand after the products, so that a long row keeps no other waiting.

const RUN = 16u;
const RUN_SUMS = BLOCK + BLOCK / 32u;
var<workgroup> terms: array<f32, RUN_SUMS + BLOCK / RUN>;

// A gap after every 32 puts the runs in different banks.
fn place(product: u32) -> u32 {
    return product + product / 32u;
}

fn span_of(sum: u32, nonzeros: vec2u) -> vec2u {
    if ARE_PIECES {
        return nonzeros - nonzeros.x;
    }
    return vec2(offsets[sum], offsets[sum + 1u]) - nonzeros.x;
}

fn add_up(span: vec2u) -> f32 {
    var sum = 0.0;
    for (var i = span.x; i < span.y;) {
        let is_whole = i % RUN == 0u && i + RUN <= span.y;
        sum += terms[select(place(i), RUN_SUMS + i / RUN, is_whole)];
        i += select(1u, RUN, is_whole);
    }
    return sum;
}

fn run(group: u32, thread: u32) {
    let block = blocks[group];
    for (var turn = 0u; turn < TURNS; turn++) { // unrolled
        let at = min(block.z + thread + turn * THREADS, max(block.w, 1u) - 1u);
        terms[place(thread + turn * THREADS)] = values[at] * x[columns[at]];
    }
    // Asked for early, to come in with the rest.
    let first_span = span_of(min(block.x + thread, block.y - 1u), block.zw);
    workgroupBarrier();

    if thread < BLOCK / RUN {
        var sum = 0.0;
        for (var k = 0u; k < RUN; k++) { // unrolled
            sum += terms[place(thread * RUN) + k];
        }
        terms[RUN_SUMS + thread] = sum;
    }
    workgroupBarrier();

    if block.x + thread < block.y {
        sums[block.x + thread] = add_up(first_span);
    }
    for (var nth = block.x + thread + THREADS; nth < block.y; nth += THREADS) {
        sums[nth] = add_up(span_of(nth, block.zw));
    }
}
