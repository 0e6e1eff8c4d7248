alias Sum = f32;

fn term(offset: vec3f, mass: f32, inverse_distance: f32, is_itself: bool) -> Sum {
    return select(mass * inverse_distance, 0.0, is_itself);
}

// Each body takes half of the energy of each of its pairs.
fn finish(body: u32, mass_over_r: Sum) {
    let mass = bodies[body].mass;
    let velocity = to_vector(bodies[body].velocity);
    kinetic[body] = 0.5 * mass * dot(velocity, velocity);
    potential[body] = select(potential[body], 0.0, params.first == 0u) - 0.5 * params.constant * mass_over_r * mass;
}
