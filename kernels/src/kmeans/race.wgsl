// The twin of `waiting_time` in `cpu.rs`. The winners wait least, just where `log` is poorest.
fn waiting_time(bits: u32) -> f32 {
    let chance = min((f32(bits) + 0.5) * 0x1p-32f, 1.0 - 0x1p-23f);
    let series = chance * (1.0 + chance * (0.5 + chance * (1.0 / 3.0 + chance * 0.25)));
    return select(-log(1.0 - chance), series, chance < 0.03125);
}

fn run(group: u32, thread: u32) {
    let key = draw(job.seed, chosen[0]);
    var best = vec2(0u);
    for (var turn = 0u; turn < ENTRANTS_A_THREAD; turn++) {
        let point = (group * ENTRANTS_A_THREAD + turn) * THREADS + thread;
        if point < job.points && labels[min(point, job.points - 1u)] != NO_CLUSTER {
            let score = distances[point] / select(1.0, waiting_time(draw(key, point)), IS_STARTING);
            best = better(best, vec2(bitcast<u32>(score) + 1u, point));
        }
    }
    best = best_of_all(thread, best);
    if thread == 0u {
        leaders[group] = best;
    }
}
