// Marks the points that are not finite, and gives all the same weight for choosing the first
// centre.
fn each(point: u32) {
    var finite = true;
    for (var first = 0u; first < DIMENSIONS; first += 4u) {
        let values = coordinates(point, first);
        finite = finite && is_finite(values.x) && is_finite(values.y) && is_finite(values.z) && is_finite(values.w);
    }
    labels[point] = select(NO_CLUSTER, 0u, finite);
    distances[point] = 1.0;
}
