// One workgroup finds the best of the candidate points, and copies it to a centre.
fn run(group: u32, thread: u32) {
    var centre = vec2(u32(IS_SEEDING), select(0u, chosen[0], IS_SEEDING));
    for (var nth = thread; nth < params.clusters && !IS_SEEDING; nth += THREADS) {
        centre = better(centre, vec2(u32(bins[nth * DIMENSIONS][2] == 0u), nth));
    }
    centre = workgroup_best(thread, centre);

    var winner = vec2(0u);
    for (var nth = thread; nth < params.candidates; nth += THREADS) {
        winner = better(winner, candidates[nth]);
    }
    winner = workgroup_best(thread, winner);

    // An empty cluster stays empty if even the farthest point lies exactly on its own centre.
    if centre.x != 0u && (IS_SEEDING || winner.x > 1u) {
        for (var axis = thread; axis < DIMENSIONS; axis += THREADS) {
            centres[centre.y * DIMENSIONS + axis] = points[winner.y * DIMENSIONS + axis];
        }
    }
    storageBarrier();
    if thread == 0u && IS_SEEDING {
        chosen[0] += 1u;
    }
}
