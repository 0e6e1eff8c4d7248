fn each(i: u32) {
    let projection = project(i);
    let bits = select(vec3(NAN), bitcast<vec3u>(projection.position), projection.in_view);
    projected[i] = array(bits.x, bits.y, bits.z);
}
