fn tally(bin: u32, bits: u32) -> vec3u {
    let magnitude = bits & ~SIGN;
    let digits = ((bits & 0x7fffffu) | select(0u, 0x800000u, magnitude >= 0x800000u)) << 7u;
    let shift = exponent(largest(bin)) - exponent(magnitude);
    var n = vec3(0u);
    if shift < 32u {
        n = vec3((digits << 1u) << (31u - shift), digits >> shift, 0u);
    } else if shift < 64u {
        n.x = digits >> (shift - 32u);
    }
    return select(n, negated(n), bits >= SIGN);
}

// Which thread carries depends on the order, and the total does not.
fn merge(is_near: bool, word: u32, n: vec3u) {
    let middle = n.y + u32(add_to(is_near, word, n.x) + n.x < n.x);
    let carry = u32(middle < n.y) + u32(add_to(is_near, word + 1u, middle) + middle < middle);
    add_to(is_near, word + 2u, n.z + carry);
}
