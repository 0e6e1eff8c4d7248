// Input and output for one pass of a long transform. The passes form Stockham's algorithm, with
// blocks as the butterflies. A line is the BLOCK points of one such butterfly, `params.span` apart.

struct Source {
    first: u32,
    // The line's bin in the finished sub-transforms, whose length is `params.sub_len`.
    bin: u32,
}

// Where an element is stored. A workgroup takes only a few columns, whose points would be far apart
// in a grid of long rows. On an H100, tiles take a quarter off that pass.
fn place(index: u32, is_tiled: bool) -> u32 {
    let at = vec2(index % ROW, index / ROW);
    let within = at % vec2(TILE_WIDTH, TILE_HEIGHT);
    let corner = at - within;
    return select(index, corner.y * ROW + corner.x * TILE_HEIGHT + within.y * TILE_WIDTH + within.x, is_tiled);
}

// Lines past the end repeat the last, and are never stored.
fn source(line: u32) -> Source {
    let nth = min(line, params.lines - 1u);
    if !READS_STRIDED {
        return Source(nth * BLOCK, 0u);
    }
    let within = nth % params.span;
    return Source((nth - within) * BLOCK + within, within / params.stride % params.sub_len);
}

// The inverse is the forward transform between two conjugations.
fn load(line: Source, point: u32) -> vec2f {
    let value = input[place(line.first + point * select(1u, params.span, READS_STRIDED), READS_TILES)] * vec2(1.0, params.sign);
    if IS_FIRST {
        return value;
    }
    return complex_mul(value, root(line.bin * point));
}

fn store(line: u32, point: u32, value: vec2f) {
    let stride = select(1u, params.sub_len * params.stride, WRITES_STRIDED);
    output[place((line - line % stride) * BLOCK + line % stride + point * stride, WRITES_TILES)] = value * vec2(params.scale, params.scale * params.sign);
}
