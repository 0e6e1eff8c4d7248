fn each(me: u32) {
    let travel = vector(bodies[me].velocity) * (0.5 * job.time_step);
    bodies[me].position = parts(vector(bodies[me].position) + travel);
}
