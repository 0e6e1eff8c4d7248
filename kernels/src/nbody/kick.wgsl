alias Sum = vec3f;

fn term(offset: vec3f, mass: f32, inverse_distance: f32, is_itself: bool) -> Sum {
    return offset * (mass * inverse_distance * inverse_distance * inverse_distance);
}

fn finish(body: u32, acceleration: Sum) {
    bodies[body].velocity = to_array(to_vector(bodies[body].velocity) + acceleration * params.constant * params.time_step);
}
