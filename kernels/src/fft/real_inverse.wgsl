// Input and output for a block that transforms a whole spectrum to its real row.

fn source(line: u32) -> u32 {
    return min(line, params.lines - 1u);
}

fn load(row: u32, bin: u32) -> vec2f {
    return conjugate(pack_bin(row, bin));
}

fn store(row: u32, pair: u32, value: vec2f) {
    output[row * BLOCK + pair] = conjugate(value) * params.scale;
}
