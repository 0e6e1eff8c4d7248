fn squared_distance(point: u32, centre: u32) -> f32 {
    var sums = vec4f();
    for (var first = 0u; first < DIMENSIONS; first += 4u) {
        let offset = coordinates(point, first) - centre_coordinates(centre, first);
        sums += select(vec4f(), offset * offset, first + vec4(0u, 1u, 2u, 3u) < vec4(DIMENSIONS));
    }
    return (sums.x + sums.y) + (sums.z + sums.w);
}

// Assigns a point to the nearest of a range of centres, unless its current centre is nearer. A
// range that starts at 0 discards the current assignment.
fn each(point: u32) {
    let first = select(params.first, chosen[0] - 1u, IS_SEEDING);
    var label = select(labels[point], NO_CLUSTER, first == 0u);
    var min_distance = select(distances[point], 0.0, first == 0u);
    for (var centre = first; centre < first + params.count; centre++) {
        let squared = squared_distance(point, centre);
        if is_finite(squared) && (label == NO_CLUSTER || squared < min_distance) {
            label = centre;
            min_distance = squared;
        }
    }
    labels[point] = label;
    distances[point] = min_distance;
}
