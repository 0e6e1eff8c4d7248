fn tally(bin: u32, bits: u32) -> vec3u {
    let magnitude = bits & ~SIGN;
    let digits = ((bits & 0x7fffffu) | select(0u, 0x800000u, magnitude >= 0x800000u)) << 7u;
    let shift = exponent(survey[bin]) - exponent(magnitude);
    // SPIR-V leaves a shift by 32 or more undefined.
    let within = shift % 32u;
    let parts = vec2((digits << 1u) << (31u - within), digits >> within);
    let n = vec3(select(vec2(select(0u, parts.y, shift < 64u), 0u), parts, shift < 32u), 0u);
    return select(n, negated(n), bits >= SIGN);
}

// Which thread carries depends on the order, and the total does not.
fn merge(is_near: bool, bin: u32, n: vec3u) {
    let middle = n.y + u32(add_to(is_near, bin, 0u, n.x) + n.x < n.x);
    let carry = u32(middle < n.y) + u32(add_to(is_near, bin, 1u, middle) + middle < middle);
    add_to(is_near, bin, 2u, n.z + carry);
}
