// The second pass: adds each value to its bin, in fixed point.

fn contribution(bin: u32, bits: u32) -> vec3u {
    let magnitude = bits & ~SIGN;
    let significand = ((bits & 0x7fffffu) | select(0u, 0x800000u, magnitude >= 0x800000u)) << 7u;
    let shift = exponent(stats[bin]) - exponent(magnitude);
    // SPIR-V leaves a shift by 32 or more undefined.
    let within = shift % 32u;
    let parts = vec2((significand << 1u) << (31u - within), significand >> within);
    let n = vec3(select(vec2(select(0u, parts.y, shift < 64u), 0u), parts, shift < 32u), 0u);
    return select(n, negated(n), bits >= SIGN);
}

// A 96-bit atomic addition. The order of threads decides which one propagates a carry, but not the
// total.
fn merge(is_local: bool, bin: u32, n: vec3u) {
    let middle = n.y + u32(add_to(is_local, bin, 0u, n.x) + n.x < n.x);
    let carry = u32(middle < n.y) + u32(add_to(is_local, bin, 1u, middle) + middle < middle);
    add_to(is_local, bin, 2u, n.z + carry);
}
