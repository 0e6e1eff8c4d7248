// What one cell's populations leave on the obstacles as they bounce.
fn each(cell: u32) {
    let blocked = links_of(cell);
    var force = vec2f();
    for (var direction = 1u; direction < 9u && blocked != 0u && blocked != SOLID; direction++) {
        let solid = upstream(place_of(cell), direction).place;
        let counts = all(solid >= vec2(job.first_x, job.first_y)) && all(solid < vec2(job.end_x, job.end_y));
        if counts && is_blocked(blocked, direction) {
            force -= 2.0 * population(opposite(direction), cell) * vec2f(STEPS[direction]);
        }
    }
    rightwards[cell] = force.x;
    upwards[cell] = force.y;
}
