// The first pass. A bin's three words are: the bits of its largest magnitude, where infinity and
// NaN rank highest; its count; and a flag for each sign of infinity among its values.

fn contribution(bin: u32, bits: u32) -> vec3u {
    let magnitude = bits & ~SIGN;
    return vec3(magnitude, 1u, select(0u, 1u << (bits >> 31u), magnitude == INFINITY));
}

fn merge(is_local: bool, bin: u32, words: vec3u) {
    if is_local {
        atomicMax(&local_bins[bin], words.x);
    } else {
        atomicMax(&totals[bin], words.x);
    }
    add_to(is_local, bin, 1u, words.y);
    if words.z != 0u {
        atomicOr(&totals[2u * params.bins + bin], words.z);
    }
}
