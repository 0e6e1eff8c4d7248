// A workgroup adds up the pieces of one long row.

var<workgroup> partial_sums: array<f32, THREADS>;

fn run(group: u32, thread: u32) {
    var own = 0.0;
    for (var piece = rows[group][1] + thread; piece < rows[group][2]; piece += THREADS) {
        own += partials[piece];
    }
    partial_sums[thread] = own;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            partial_sums[thread] += partial_sums[thread + half];
        }
    }
    if thread == 0u {
        y[rows[group][0]] = partial_sums[0];
    }
}
