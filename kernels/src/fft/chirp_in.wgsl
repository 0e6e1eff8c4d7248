// Multiplies each line by the chirp, and pads it with zeros.

fn each(i: u32) {
    let k = i % params.padded;
    var value = vec2f();
    if k < params.len {
        value = complex_mul(input[index_of(i / params.padded, k)] * vec2(1.0, params.sign), complex_mul(chirps[k], half_bin_shift(k)));
    }
    signals[i] = value;
}
