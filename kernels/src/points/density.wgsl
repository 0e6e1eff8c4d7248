fn each(i: u32) {
    let seen = project(i);
    if seen.in_view {
        atomicAdd(&counts[u32(seen.place.y) * job.width + u32(seen.place.x)], 1u);
    }
}
