// A workgroup adds up the pieces of one long row.

var<workgroup> folded: array<f32, THREADS>;

fn run(group: u32, thread: u32) {
    var mine = 0.0;
    for (var piece = rows[group][1] + thread; piece < rows[group][2]; piece += THREADS) {
        mine += partials[piece];
    }
    folded[thread] = mine;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            folded[thread] += folded[thread + half];
        }
    }
    if thread == 0u {
        y[rows[group][0]] = folded[0];
    }
}
