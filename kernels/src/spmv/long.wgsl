// A workgroup adds up the pieces of one long row.
fn run(group: u32, thread: u32) {
    var mine = 0.0;
    for (var piece = rows[group][1] + thread; piece < rows[group][2]; piece += THREADS) {
        mine += partials[piece];
    }
    let sum = fold(thread, THREADS, mine);
    if thread == 0u {
        y[rows[group][0]] = sum;
    }
}
