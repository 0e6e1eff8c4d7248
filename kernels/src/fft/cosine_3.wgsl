// Type III: from coefficients to samples. It is the transpose of type II, with half the weight on
// the first coefficient.

fn read_point(line: u32, bin: u32) -> vec2f {
    return input[coefficient_index(line, bin)] * select(2.0, params.first_weight, bin == 0u) * root(bin);
}

fn write_point(line: u32, point: u32, value: vec2f) {
    output[sample_index(line, point)] = value.x * params.scale * sample_sign(point);
}
