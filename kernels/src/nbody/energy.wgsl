alias Sum = f32;

fn term(offset: vec3f, mass: f32, nearness: f32, is_itself: bool) -> Sum {
    return select(mass * nearness, 0.0, is_itself);
}

// Each body takes half of the energy of each of its pairs.
fn finish(me: u32, depth: Sum) {
    let mass = bodies[me].mass;
    let velocity = vector(bodies[me].velocity);
    kinetic[me] = 0.5 * mass * dot(velocity, velocity);
    potential[me] = select(potential[me], 0.0, job.first == 0u) - 0.5 * job.constant * depth * mass;
}
