struct Projection {
    // This comes first, or Metal would pack the vector into 12 bytes, and a packed vector cannot be
    // bitcast.
    in_view: bool,
    position: vec3f,
}

fn project(i: u32) -> Projection {
    let clip = params.camera * vec4(points[i][0], points[i][1], points[i][2], 1.0);
    let size = vec2(f32(params.width), f32(params.height));
    let position = vec3((0.5 + vec2(0.5, -0.5) * clip.xy / clip.w) * size, clip.z / clip.w);
    let in_frame = all(position >= vec3(0.0)) && all(position.xy < size) && position.z <= 1.0;
    return Projection(is_finite(position.x + position.y + position.z) && clip.w > 0.0 && in_frame, position);
}
