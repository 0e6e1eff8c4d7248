// From a real line to its non-negative bins.

fn read_point(line: u32, point: u32) -> vec2f {
    return vec2(input[index_of(line, point, params.len)], 0.0);
}

fn write_point(line: u32, bin: u32, value: vec2f) {
    if bin < params.bins {
        let is_real = vec2(false, bin == 0u || 2u * bin == params.len);
        output[index_of(line, bin, params.bins)] = select(value * params.scale, vec2f(), is_real);
    }
}
