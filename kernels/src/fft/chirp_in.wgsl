fn each(i: u32) {
    let k = i % job.padded;
    var value = vec2f();
    if k < job.len {
        value = product(input[place(i / job.padded, k)] * vec2(1.0, job.sign), product(chirps[k], twist(k)));
    }
    signals[i] = value;
}
