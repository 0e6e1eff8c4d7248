alias Sum = vec3f;

fn term(offset: vec3f, mass: f32, nearness: f32, is_itself: bool) -> Sum {
    return offset * (mass * nearness * nearness * nearness);
}

fn finish(me: u32, pull: Sum) {
    bodies[me].velocity = parts(vector(bodies[me].velocity) + pull * job.constant * job.time_step);
}
