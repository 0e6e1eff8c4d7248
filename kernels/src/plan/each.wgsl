// Calls `each` for every item, with neighbouring threads on neighbouring items.
fn run(group: u32, thread: u32) {
    for (var iteration = 0u; iteration < ITEMS_PER_THREAD; iteration++) {
        let item = (group * ITEMS_PER_THREAD + iteration) * THREADS + thread;
        if item < params.items {
            each(item);
        }
    }
}
