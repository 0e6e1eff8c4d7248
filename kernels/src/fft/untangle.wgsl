fn each(i: u32) {
    let pairs = job.bins - 1u;
    let first = i / job.bins * pairs;
    let bin = i % job.bins;
    output[i] = untangled(bin, input[first + bin % pairs], input[first + (pairs - bin) % pairs]);
}
