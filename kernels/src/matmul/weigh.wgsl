// Later passes over k add to what the first one left.
fn weigh_in(at: u32, sum: f32) {
    let beta = select(1.0, job.beta, job.first == 0u);
    var value = job.alpha * sum;
    if beta != 0.0 {
        value += beta * c[at];
    }
    c[at] = value;
}
