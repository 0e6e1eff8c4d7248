// Each workgroup finds its point with the highest score. That is the squared distance from the
// point's centre, divided during seeding by a random sample.

// As `exponential_sample` in `cpu.rs`. The smallest samples decide the choice, and `log` is least
// accurate for them, so they use a series.
fn exponential_sample(bits: u32) -> f32 {
    let probability = min((f32(bits) + 0.5) * 0x1p-32f, 1.0 - 0x1p-23f);
    let series = probability * (1.0 + probability * (0.5 + probability * (1.0 / 3.0 + probability * 0.25)));
    return select(-log(1.0 - probability), series, probability < 0.03125);
}

fn run(group: u32, thread: u32) {
    let key = random_bits(params.seed, chosen[0]);
    var best = vec2(0u);
    for (var iteration = 0u; iteration < SCORES_PER_THREAD; iteration++) {
        let point = (group * SCORES_PER_THREAD + iteration) * THREADS + thread;
        if point < params.points && labels[min(point, params.points - 1u)] != NO_CLUSTER {
            let score = distances[point] / select(1.0, exponential_sample(random_bits(key, point)), IS_SEEDING);
            best = better(best, vec2(bitcast<u32>(score) + 1u, point));
        }
    }
    best = workgroup_best(thread, best);
    if thread == 0u {
        candidates[group] = best;
    }
}
