fn each(i: u32) {
    let line = i / job.len;
    let k = i % job.len;
    var value = product(signals[line * job.padded + k], product(chirps[k], conjugate(twist(k))));
    value *= vec2(job.scale, job.scale * job.sign);
    if job.is_odd != 0u {
        value += output[place(line, k)];
    }
    output[place(line, k)] = value;
}
