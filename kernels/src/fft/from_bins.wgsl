// From the non-negative bins to a real line. The negative bins are their conjugates, and the
// inverse is the forward transform of the conjugate spectrum.

fn read_point(line: u32, bin: u32) -> vec2f {
    let value = input[index_of(line, min(bin, params.len - bin), params.bins)];
    let is_real = vec2(false, bin == 0u || 2u * bin == params.len);
    return select(select(conjugate(value), value, bin >= params.bins), vec2f(), is_real);
}

fn write_point(line: u32, point: u32, value: vec2f) {
    output[index_of(line, point, params.len)] = value.x * params.scale;
}
