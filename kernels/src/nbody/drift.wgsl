fn each(body: u32) {
    let displacement = to_vector(bodies[body].velocity) * (0.5 * params.time_step);
    bodies[body].position = to_array(to_vector(bodies[body].position) + displacement);
}
