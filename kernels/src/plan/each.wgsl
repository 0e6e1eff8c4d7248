// Calls `each` for every item, with neighbouring threads on neighbouring items.
fn run(group: u32, thread: u32) {
    for (var turn = 0u; turn < ITEMS_A_THREAD; turn++) {
        let item = (group * ITEMS_A_THREAD + turn) * THREADS + thread;
        if item < job.items {
            each(item);
        }
    }
}
