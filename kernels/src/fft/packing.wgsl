// A real row is packed into half as many complex points: even samples as real parts, and odd ones
// as imaginary parts. The spectra of the two are the symmetric and the antisymmetric part of the
// packed spectrum.

// A bin of the real row's spectrum, from the same bin of the packed spectrum and the opposite one.
fn unpack_bin(bin: u32, positive: vec2f, opposite: vec2f) -> vec2f {
    let negative = conjugate(opposite);
    let odd = complex_mul(positive - negative, root(bin));
    let value = 0.5 * (positive + negative + vec2(odd.y, -odd.x));
    return vec2(value.x, select(value.y, 0.0, bin == 0u || bin == params.bins - 1u));
}

// A bin of the packed spectrum, from the real row's spectrum in `input`.
fn pack_bin(row: u32, bin: u32) -> vec2f {
    let is_real = vec2(false, bin == 0u);
    let positive = select(input[row * params.bins + bin], vec2f(), is_real);
    let negative = select(conjugate(input[(row + 1u) * params.bins - 1u - bin]), vec2f(), is_real);
    let odd = complex_mul(positive - negative, conjugate(root(bin)));
    return positive + negative + vec2(-odd.y, odd.x);
}
