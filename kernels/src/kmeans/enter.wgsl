// For the first centre, every finite point has the same weight.
fn each(point: u32) {
    var finite = true;
    for (var first = 0u; first < DIMENSIONS; first += 4u) {
        let four = coordinates(point, first);
        finite = finite && is_finite(four.x) && is_finite(four.y) && is_finite(four.z) && is_finite(four.w);
    }
    labels[point] = select(NO_CLUSTER, 0u, finite);
    distances[point] = 1.0;
}
