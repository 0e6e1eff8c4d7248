// The indices of four coordinates of a row. Reading four at a time keeps the loops short. Indices
// past the last coordinate repeat it.
fn quad_indices(row: u32, first: u32) -> vec4u {
    return row * DIMENSIONS + min(first + vec4(0u, 1u, 2u, 3u), vec4(DIMENSIONS - 1u));
}

fn coordinates(point: u32, first: u32) -> vec4f {
    let at = quad_indices(point, first);
    return vec4(points[at.x], points[at.y], points[at.z], points[at.w]);
}

fn centre_coordinates(centre: u32, first: u32) -> vec4f {
    let at = quad_indices(centre, first);
    return vec4(centres[at.x], centres[at.y], centres[at.z], centres[at.w]);
}
