// Converts each bin's fixed-point sum to its float sum, mean and count.

fn each(bin: u32) {
    let words = vec3(0u, 1u, 2u) * params.items + bin;
    let largest = stats[words.x];
    let count = stats[words.y];
    if largest >= INFINITY {
        let signs = stats[words.z];
        let sum = select(INFINITY | select(SIGN, 0u, signs == 1u), NAN, largest > INFINITY || signs == 3u);
        bins[bin] = array(sum, sum, count);
        return;
    }
    let total = vec3(sums[words.x], sums[words.y], sums[words.z]);
    let n = vec3f(select(total, negated(total), total.z >= SIGN));
    let scaled = n.z * 0x1p2f + (n.y * 0x1p-30f + n.x * 0x1p-62f);
    let unit = bitcast<f32>((exponent(largest) << 23u) | (total.z & SIGN));
    let mean = bitcast<u32>(scaled / f32(max(count, 1u)) * unit);
    bins[bin] = array(bitcast<u32>(scaled * unit), select(mean, NAN, count == 0u), count);
}
