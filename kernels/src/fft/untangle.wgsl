// The even samples went in as real parts and the odd ones as imaginary parts. Their spectra are the
// symmetric and the antisymmetric part of what came out.
fn each(i: u32) {
    let pairs = job.len / 2u;
    let first = i / job.bins * pairs;
    let bin = i % job.bins;
    let ahead = input[first + bin % pairs];
    let behind = conjugate(input[first + (pairs - bin) % pairs]);
    let odd = product(ahead - behind, root(bin));
    let value = 0.5 * (ahead + behind + vec2(odd.y, -odd.x));
    output[i] = vec2(value.x, select(value.y, 0.0, bin % pairs == 0u));
}
