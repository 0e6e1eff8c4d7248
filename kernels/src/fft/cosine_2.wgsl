// Type II: from samples to coefficients.

fn read_point(line: u32, point: u32) -> vec2f {
    return vec2(input[sample_index(line, point)] * sample_sign(point), 0.0);
}

fn write_point(line: u32, bin: u32, value: vec2f) {
    let weight = 2.0 * params.scale * select(1.0, params.first_weight, bin == 0u);
    output[coefficient_index(line, bin)] = weight * complex_mul(value, root(bin)).x;
}
