// One workgroup finds the winner of the race, and copies it to a centre.
fn run(group: u32, thread: u32) {
    var centre = vec2(u32(IS_STARTING), select(0u, chosen[0], IS_STARTING));
    for (var nth = thread; nth < job.clusters && !IS_STARTING; nth += THREADS) {
        centre = better(centre, vec2(u32(bins[nth * DIMENSIONS][2] == 0u), nth));
    }
    centre = best_of_all(thread, centre);

    var winner = vec2(0u);
    for (var nth = thread; nth < job.leaders; nth += THREADS) {
        winner = better(winner, leaders[nth]);
    }
    winner = best_of_all(thread, winner);

    // An empty cluster gains nothing from a point that lies on its own centre.
    if centre.x != 0u && (IS_STARTING || winner.x > 1u) {
        for (var axis = thread; axis < DIMENSIONS; axis += THREADS) {
            centres[centre.y * DIMENSIONS + axis] = points[winner.y * DIMENSIONS + axis];
        }
    }
    storageBarrier();
    if thread == 0u && IS_STARTING {
        chosen[0] += 1u;
    }
}
