// Input and output for a block between `read_point` and `write_point`.

fn source(line: u32) -> u32 {
    return min(line, params.lines - 1u);
}

fn load(line: u32, point: u32) -> vec2f {
    return read_point(line, point);
}

fn store(line: u32, point: u32, value: vec2f) {
    write_point(line, point, value);
}
