// Input and output for a block that transforms a whole real row to its spectrum.

fn source(line: u32) -> u32 {
    return min(line, params.lines - 1u);
}

fn load(row: u32, pair: u32) -> vec2f {
    return input[row * BLOCK + pair];
}

fn store(row: u32, bin: u32, value: vec2f, opposite: vec2f) {
    output[row * params.bins + bin] = unpack_bin(bin, value, opposite) * params.scale;
    if bin == 0u {
        output[row * params.bins + BLOCK] = vec2((value.x - value.y) * params.scale, 0.0);
    }
}
