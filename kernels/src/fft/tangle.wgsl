// The spectrum whose inverse has the even samples as real parts, and the odd ones as imaginary parts.
fn each(i: u32) {
    let pairs = job.len / 2u;
    let first = i / pairs * job.bins;
    let bin = i % pairs;
    var ahead = input[first + bin];
    var behind = conjugate(input[first + pairs - bin]);
    if bin == 0u {
        ahead.y = 0.0;
        behind.y = 0.0;
    }
    let odd = product(ahead - behind, conjugate(root(bin)));
    output[i] = ahead + behind + vec2(-odd.y, odd.x);
}
