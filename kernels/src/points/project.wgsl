fn each(i: u32) {
    let seen = project(i);
    let bits = select(vec3(NAN), bitcast<vec3u>(seen.place), seen.in_view);
    projected[i] = array(bits.x, bits.y, bits.z);
}
