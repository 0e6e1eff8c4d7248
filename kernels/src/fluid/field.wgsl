// The density less 1, and the velocity.
fn flow(cell: u32) -> vec3f {
    let m = moments(populations(cell)) - 0.5 * vec3(0.0, job.force_x, job.force_y);
    return select(m, vec3f(), links_of(cell) == SOLID);
}

fn slope(cell: u32, direction: u32) -> vec2f {
    let behind = upstream(place_of(cell), direction);
    let ahead = upstream(place_of(cell), opposite(direction));
    let apart = max(2.0 - f32(any(behind.stopped)) - f32(any(ahead.stopped)), 1.0);
    return (flow(cell_at(ahead.place)).yz - flow(cell_at(behind.place)).yz) / apart;
}

fn vorticity(cell: u32) -> f32 {
    return select(slope(cell, 1u).y - slope(cell, 2u).x, 0.0, links_of(cell) == SOLID);
}
