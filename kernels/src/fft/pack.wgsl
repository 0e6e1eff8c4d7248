fn each(i: u32) {
    output[i] = pack_bin(i / (params.bins - 1u), i % (params.bins - 1u));
}
