// The axes do not affect each other, so each is an item: a position and a velocity.
alias Fetched = vec2f;

fn place(item: u32) -> u32 {
    return 2u * item - item % AXES;
}

fn fetch(item: u32) -> Fetched {
    return vec2(particles[place(item)], particles[place(item) + AXES]);
}

fn finish(item: u32, start: Fetched) {
    let axis = item % AXES;
    let low = job.low[axis];
    let high = job.high[axis];
    var x = start.x;
    var v = start.y;
    for (var nth = 0u; nth < job.steps; nth++) {
        v += job.gravity[axis] * job.time_step;
        x += v * job.time_step;
        let wall = clamp(x, low, high);
        if is_finite(x) && wall != x {
            x = clamp(wall + (wall - x) * job.restitution, low, high);
            v *= -job.restitution;
        }
    }
    particles[place(item)] = x;
    particles[place(item) + AXES] = v;
}
