fn each(i: u32) {
    let pairs = params.bins - 1u;
    let first = i / params.bins * pairs;
    let bin = i % params.bins;
    output[i] = unpack_bin(bin, input[first + bin % pairs], input[first + (pairs - bin) % pairs]);
}
