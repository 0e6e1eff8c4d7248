var<workgroup> tile: array<f32, TILE>;

// A point's index in `tile`. The XOR swizzle within each 32 words avoids bank conflicts at strides
// of 16 and of 256.
fn slot(line: u32, point: u32) -> u32 {
    let nth = select(line * BLOCK + point, point * LINES + line, READS_STRIDED);
    return nth ^ ((nth >> 4u) & 31u);
}
