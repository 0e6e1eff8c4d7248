// Expands the non-negative bins of a real row to its full spectrum, by conjugate symmetry.
fn each(i: u32) {
    let bin = i % params.len;
    let value = input[i / params.len * params.bins + min(bin, params.len - bin)];
    output[i] = vec2(value.x, select(select(value.y, -value.y, bin >= params.bins), 0.0, bin == 0u));
}
