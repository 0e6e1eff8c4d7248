// Calls `fetch` for all of a thread's items before `finish` for any, so that their loads overlap.
fn run(group: u32, thread: u32) {
    let first = group * ITEMS_PER_THREAD * THREADS + thread;
    var fetched: array<Fetched, ITEMS_PER_THREAD>;
    for (var iteration = 0u; iteration < ITEMS_PER_THREAD; iteration++) { // unrolled
        fetched[iteration] = fetch(min(first + iteration * THREADS, params.items - 1u));
    }
    for (var iteration = 0u; iteration < ITEMS_PER_THREAD; iteration++) { // unrolled
        if first + iteration * THREADS < params.items {
            finish(first + iteration * THREADS, fetched[iteration]);
        }
    }
}
