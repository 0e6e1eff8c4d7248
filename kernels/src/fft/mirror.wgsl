// The whole spectrum of a real row, from its half.
fn each(i: u32) {
    let bin = i % job.len;
    let value = input[i / job.len * job.bins + min(bin, job.len - bin)];
    output[i] = vec2(value.x, select(select(value.y, -value.y, bin >= job.bins), 0.0, bin == 0u));
}
