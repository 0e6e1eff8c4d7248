// The density minus 1, and the velocity.
fn macroscopic(cell: u32) -> vec3f {
    let m = moments(populations(cell)) - 0.5 * vec3(0.0, params.force_x, params.force_y);
    return select(m, vec3f(), links_of(cell) == SOLID);
}

fn derivative(cell: u32, direction: u32) -> vec2f {
    let behind = upstream(position_of(cell), direction);
    let ahead = upstream(position_of(cell), opposite(direction));
    let spacing = max(2.0 - f32(any(behind.hits_edge)) - f32(any(ahead.hits_edge)), 1.0);
    return (macroscopic(cell_at(ahead.position)).yz - macroscopic(cell_at(behind.position)).yz) / spacing;
}

fn vorticity(cell: u32) -> f32 {
    return select(derivative(cell, 1u).y - derivative(cell, 2u).x, 0.0, links_of(cell) == SOLID);
}
