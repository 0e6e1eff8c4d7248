// A real row is transformed with its even samples as real parts and its odd ones as imaginary parts.
// Their spectra are the symmetric and the antisymmetric part of the result.

// A bin of the row's spectrum, from that bin of the pairs' and the one opposite.
fn untangled(bin: u32, ahead: vec2f, opposite: vec2f) -> vec2f {
    let behind = conjugate(opposite);
    let odd = product(ahead - behind, root(bin));
    let value = 0.5 * (ahead + behind + vec2(odd.y, -odd.x));
    return vec2(value.x, select(value.y, 0.0, bin == 0u || bin == job.bins - 1u));
}

// A bin of the pairs' spectrum, from a row's in `input`.
fn tangled(row: u32, bin: u32) -> vec2f {
    let is_real = vec2(false, bin == 0u);
    let ahead = select(input[row * job.bins + bin], vec2f(), is_real);
    let behind = select(conjugate(input[(row + 1u) * job.bins - 1u - bin]), vec2f(), is_real);
    let odd = product(ahead - behind, conjugate(root(bin)));
    return ahead + behind + vec2(-odd.y, odd.x);
}
