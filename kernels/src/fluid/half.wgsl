// A word holds one direction's populations of two adjacent cells, and a row is `params.pitch`
// words. In a row of odd width, the last word's second half is unused.

// Devices differ in how `pack2x16float` rounds, and rounding towards zero would drain the flow. So
// it is given numbers that are rounded already.
fn to_halves(pair: vec2f) -> u32 {
    let bits = bitcast<vec2u>(pair * params.scale) + (1u << (DROPPED_BITS - 1u));
    return pack2x16float(bitcast<vec2f>(bits & vec2(~((1u << DROPPED_BITS) - 1u))));
}

fn from_halves(word: u32) -> vec2f {
    return unpack2x16float(word) * params.unscale;
}

// A word's two indices in the unpacked state. An unused half repeats the first.
fn indices_of(word: u32) -> vec2u {
    return word / params.pitch * params.width + min(word % params.pitch * 2u + vec2(0u, 1u), vec2(params.width - 1u));
}
