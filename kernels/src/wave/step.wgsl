fn height_at(inside: bool, cell: u32, wrapped: u32) -> f32 {
    let height = state[params.now + select(wrapped, cell, inside)];
    return select(0.0, height, inside || WRAPS);
}

alias Fetched = f32;

fn fetch(cell: u32) -> Fetched {
    let width = params.width;
    let x = cell % width;
    let left = height_at(x > 0u, cell - 1u, cell + width - 1u);
    let right = height_at(x + 1u < width, cell + 1u, cell - x);
    let up = height_at(cell >= width, cell - width, params.items - width + x);
    let down = height_at(cell + width < params.items, cell + width, x);
    let here = state[params.now + cell];
    let laplacian = (left + right) + (up + down) - 4.0 * here;
    var next = params.now_weight * here + params.before_weight * state[params.next + cell] + params.laplacian_weight * laplacian;
    if HAS_BARRIERS && ((barriers[cell / 32u] >> (cell % 32u)) & 1u) != 0u {
        next = 0.0;
    }
    return next;
}

fn finish(cell: u32, next: Fetched) {
    state[params.next + cell] = next;
}
