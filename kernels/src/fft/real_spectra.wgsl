// The ends of a block that is a whole spectrum, on its way to a real row.

fn source(line: u32) -> u32 {
    return min(line, job.lines - 1u);
}

fn load(row: u32, bin: u32) -> vec2f {
    return conjugate(tangled(row, bin));
}

fn store(row: u32, pair: u32, value: vec2f) {
    output[row * BLOCK + pair] = conjugate(value) * job.scale;
}
