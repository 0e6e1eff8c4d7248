// The ends of a block that is a whole real row, on its way to a spectrum.

fn source(line: u32) -> u32 {
    return min(line, job.lines - 1u);
}

fn load(row: u32, pair: u32) -> vec2f {
    return input[row * BLOCK + pair];
}

fn store(row: u32, bin: u32, value: vec2f, opposite: vec2f) {
    output[row * job.bins + bin] = untangled(bin, value, opposite) * job.scale;
    if bin == 0u {
        output[row * job.bins + BLOCK] = vec2((value.x - value.y) * job.scale, 0.0);
    }
}
