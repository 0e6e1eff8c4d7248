fn each(bin: u32) {
    let positive = survey[bin][0];
    let negative = survey[bin][1];
    let count = survey[bin][2];
    if largest(bin) >= INFINITY {
        let infinite = select(INFINITY | SIGN, INFINITY, positive == INFINITY);
        let sum = select(infinite, NAN, largest(bin) > INFINITY || positive == negative);
        bins[bin] = array(sum, sum, count);
        return;
    }
    let total = vec3(sums[bin][0], sums[bin][1], sums[bin][2]);
    let n = vec3f(select(total, negated(total), total.z >= SIGN));
    let scaled = n.z * 0x1p2f + (n.y * 0x1p-30f + n.x * 0x1p-62f);
    let unit = bitcast<f32>((exponent(largest(bin)) << 23u) | (total.z & SIGN));
    let mean = bitcast<u32>(scaled / f32(max(count, 1u)) * unit);
    bins[bin] = array(bitcast<u32>(scaled * unit), select(mean, NAN, count == 0u), count);
}
