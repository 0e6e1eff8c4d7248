// The axes are independent, so an item is one axis of one particle: a position and a velocity.
alias Fetched = vec2f;

fn position_index(item: u32) -> u32 {
    return 2u * item - item % AXES;
}

fn fetch(item: u32) -> Fetched {
    return vec2(particles[position_index(item)], particles[position_index(item) + AXES]);
}

fn finish(item: u32, start: Fetched) {
    let axis = item % AXES;
    let low = params.low[axis];
    let high = params.high[axis];
    var x = start.x;
    var v = start.y;
    for (var nth = 0u; nth < params.steps; nth++) {
        v += params.gravity[axis] * params.time_step;
        x += v * params.time_step;
        let wall = clamp(x, low, high);
        if is_finite(x) && wall != x {
            x = clamp(wall + (wall - x) * params.restitution, low, high);
            v *= -params.restitution;
        }
    }
    particles[position_index(item)] = x;
    particles[position_index(item) + AXES] = v;
}
