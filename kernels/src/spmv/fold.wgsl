var<workgroup> folded: array<f32, THREADS>;

// The sum over each team of neighbouring threads, for the team's first.
fn fold(thread: u32, team: u32, mine: f32) -> f32 {
    folded[thread] = mine;
    for (var half = team / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread % team < half {
            folded[thread] += folded[thread + half];
        }
    }
    return folded[thread];
}
