fn each(i: u32) {
    let projection = project(i);
    if projection.in_view {
        atomicAdd(&counts[u32(projection.position.y) * params.width + u32(projection.position.x)], 1u);
    }
}
