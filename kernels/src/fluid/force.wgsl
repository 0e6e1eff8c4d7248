// The momentum that one cell's populations transfer to the obstacles as they bounce back.
fn each(cell: u32) {
    let blocked = links_of(cell);
    var force = vec2f();
    for (var direction = 1u; direction < 9u && blocked != 0u && blocked != SOLID; direction++) {
        let solid = upstream(position_of(cell), direction).position;
        let in_region = all(solid >= vec2(params.first_x, params.first_y)) && all(solid < vec2(params.end_x, params.end_y));
        if in_region && is_blocked(blocked, direction) {
            force -= 2.0 * population(opposite(direction), cell) * vec2f(VELOCITIES[direction]);
        }
    }
    forces_x[cell] = force.x;
    forces_y[cell] = force.y;
}
