// The axes do not affect each other, so each has a thread.
fn each(item: u32) {
    let axis = item % AXES;
    let at = 2u * item - axis;
    let low = job.low[axis];
    let high = job.high[axis];
    var x = particles[at];
    var v = particles[at + AXES];
    for (var nth = 0u; nth < job.steps; nth++) {
        v += job.gravity[axis] * job.time_step;
        x += v * job.time_step;
        let wall = clamp(x, low, high);
        if is_finite(x) && wall != x {
            x = clamp(wall + (wall - x) * job.restitution, low, high);
            v *= -job.restitution;
        }
    }
    particles[at] = x;
    particles[at + AXES] = v;
}
