fn squared_distance(point: u32, centre: u32) -> f32 {
    var sums = vec4f();
    for (var first = 0u; first < DIMENSIONS; first += 4u) {
        let apart = coordinates(point, first) - centre_coordinates(centre, first);
        sums += select(vec4f(), apart * apart, first + vec4(0u, 1u, 2u, 3u) < vec4(DIMENSIONS));
    }
    return (sums.x + sums.y) + (sums.z + sums.w);
}

// Offers some centres to a point. From the first centre on, it forgets its old one.
fn each(point: u32) {
    let first = select(job.first, chosen[0] - 1u, IS_STARTING);
    var label = select(labels[point], NO_CLUSTER, first == 0u);
    var least = select(distances[point], 0.0, first == 0u);
    for (var centre = first; centre < first + job.count; centre++) {
        let squared = squared_distance(point, centre);
        if is_finite(squared) && (label == NO_CLUSTER || squared < least) {
            label = centre;
            least = squared;
        }
    }
    labels[point] = label;
    distances[point] = least;
}
