fn each(i: u32) {
    output[i] = tangled(i / (job.bins - 1u), i % (job.bins - 1u));
}
