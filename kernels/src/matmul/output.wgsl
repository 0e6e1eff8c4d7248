// Writes alpha · sum + beta · C. Passes over later ranges of k add to what the first one wrote.
fn write_output(at: u32, sum: f32) {
    let beta = select(1.0, params.beta, params.first == 0u);
    var value = params.alpha * sum;
    if beta != 0.0 {
        value += beta * c[at];
    }
    c[at] = value;
}
