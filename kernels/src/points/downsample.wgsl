// The upper word of a 64-bit product.
fn high_product(a: u32, b: u32) -> u32 {
    let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

fn start(nth: u32) -> u32 {
    return select(nth * job.whole + high_product(nth, job.fraction), job.points, nth == job.items);
}

fn each(nth: u32) {
    kept[nth] = points[start(nth) + draw(job.seed, nth) % (start(nth + 1u) - start(nth))];
}
