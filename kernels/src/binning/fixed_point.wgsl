// A sum is a 96-bit fixed-point integer, low word first. The leading bit of the bin's largest value
// is bit 62, which leaves room for 2^32 such values.

fn exponent(magnitude: u32) -> u32 {
    return max(magnitude >> 23u, 1u);
}

fn negated(n: vec3u) -> vec3u {
    return ~n + vec3(1u, u32(n.x == 0u), u32((n.x | n.y) == 0u));
}
