// A bin's words are the bits of its largest magnitude, in which infinity and NaN rank above the rest,
// its count, and a bit for each sign of infinity that it has met.

fn tally(bin: u32, bits: u32) -> vec3u {
    let magnitude = bits & ~SIGN;
    return vec3(magnitude, 1u, select(0u, 1u << (bits >> 31u), magnitude == INFINITY));
}

fn merge(is_near: bool, bin: u32, found: vec3u) {
    if is_near {
        atomicMax(&near[bin], found.x);
    } else {
        atomicMax(&tallies[bin], found.x);
    }
    add_to(is_near, bin, 1u, found.y);
    if found.z != 0u {
        atomicOr(&tallies[2u * job.bins + bin], found.z);
    }
}
