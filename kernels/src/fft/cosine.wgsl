// Makhoul's method. Take the even samples, and then the odd ones in reverse. A cosine
// coefficient is twice the real part of their Fourier bin, turned by a quarter of a sample.

fn sample_of(point: u32) -> u32 {
    return select(2u * (params.len - point) - 1u, 2u * point, 2u * point < params.len);
}

fn sample_index(line: u32, point: u32) -> u32 {
    return index_of(line, sample_of(point), params.len);
}

fn sample_sign(point: u32) -> f32 {
    return select(1.0, -1.0, (sample_of(point) & params.is_sine) != 0u);
}

fn coefficient_index(line: u32, bin: u32) -> u32 {
    return index_of(line, select(bin, params.len - 1u - bin, params.is_sine != 0u), params.len);
}
