var<workgroup> tile: array<f32, TILE>;

// The shuffle within each 32 words puts strides of 16 and of 256 in different banks.
fn slot(line: u32, point: u32) -> u32 {
    let nth = select(line * BLOCK + point, point * LINES + line, READS_ACROSS);
    return nth ^ ((nth >> 4u) & 31u);
}
