// Calls `fetch` for all of a thread's items before `finish` for any, so that it waits for memory once.
fn run(group: u32, thread: u32) {
    let first = group * ITEMS_A_THREAD * THREADS + thread;
    var fetched: array<Fetched, ITEMS_A_THREAD>;
    for (var turn = 0u; turn < ITEMS_A_THREAD; turn++) { // unrolled
        fetched[turn] = fetch(min(first + turn * THREADS, job.items - 1u));
    }
    for (var turn = 0u; turn < ITEMS_A_THREAD; turn++) { // unrolled
        if first + turn * THREADS < job.items {
            finish(first + turn * THREADS, fetched[turn]);
        }
    }
}
