// Lines along one axis of an array.

fn stride() -> u32 {
    return select(1u, params.stride, IS_STRIDED);
}

// The index of a point, in an array whose lines have `len` points.
fn index_of(line: u32, point: u32, len: u32) -> u32 {
    let within = line % stride();
    return (line - within) * len + within + point * stride();
}

fn line_of(index: u32) -> u32 {
    return index / stride() / params.len * stride() + index % stride();
}

fn point_of(index: u32) -> u32 {
    return index / stride() % params.len;
}
