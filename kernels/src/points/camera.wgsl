struct Seen {
    // First, or Metal would pack the vector into 12 bytes, which cannot be cast.
    in_view: bool,
    place: vec3f,
}

fn project(i: u32) -> Seen {
    let clip = job.camera * vec4(points[i][0], points[i][1], points[i][2], 1.0);
    let size = vec2(f32(job.width), f32(job.height));
    let place = vec3((0.5 + vec2(0.5, -0.5) * clip.xy / clip.w) * size, clip.z / clip.w);
    let in_frame = all(place >= vec3(0.0)) && all(place.xy < size) && place.z <= 1.0;
    return Seen(is_finite(place.x + place.y + place.z) && clip.w > 0.0 && in_frame, place);
}
