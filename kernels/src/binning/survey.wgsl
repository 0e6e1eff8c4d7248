// A bin's words are the bits of its largest positive magnitude, of its largest negative one, and
// its count. Infinity and NaN rank above the rest.

fn tally(bin: u32, bits: u32) -> vec3u {
    return select(vec3(bits, 0u, 1u), vec3(0u, bits & ~SIGN, 1u), bits >= SIGN);
}

fn raise(is_near: bool, word: u32, least: u32) {
    if least == 0u {
        return;
    }
    if is_near {
        atomicMax(&near[word], least);
    } else {
        atomicMax(&tallies[word], least);
    }
}

fn merge(is_near: bool, word: u32, found: vec3u) {
    raise(is_near, word, found.x);
    raise(is_near, word + 1u, found.y);
    add_to(is_near, word + 2u, found.z);
}
