// The upper word of a 64-bit product.
fn mul_high(a: u32, b: u32) -> u32 {
    let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

fn run_start(nth: u32) -> u32 {
    return select(nth * params.whole + mul_high(nth, params.fraction), params.points, nth == params.items);
}

fn each(nth: u32) {
    kept[nth] = points[run_start(nth) + random_bits(params.seed, nth) % (run_start(nth + 1u) - run_start(nth))];
}
