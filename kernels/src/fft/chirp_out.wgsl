// Multiplies the convolved lines by the chirp. The odd frequencies' part is added to the even
// ones'.

fn each(i: u32) {
    let line = i / params.len;
    let k = i % params.len;
    var value = complex_mul(signals[line * params.padded + k], complex_mul(chirps[k], conjugate(half_bin_shift(k))));
    value *= vec2(params.scale, params.scale * params.sign);
    if params.is_odd != 0u {
        value += output[index_of(line, k)];
    }
    output[index_of(line, k)] = value;
}
