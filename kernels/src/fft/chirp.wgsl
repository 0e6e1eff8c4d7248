// The index, in the input or the output, of point k of a line of this chunk.
fn index_of(line: u32, k: u32) -> u32 {
    let within = (params.first + line) % params.stride;
    return (params.first + line - within) * params.len + within + k * params.stride;
}

// Shifts the spectrum by half a bin, onto the odd frequencies.
fn half_bin_shift(k: u32) -> vec2f {
    return root(k * params.is_odd);
}
