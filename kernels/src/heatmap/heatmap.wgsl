fn each(i: u32) {
    let bits = values[i];
    let place = select((bitcast<f32>(bits) - job.first) * job.scale, 0.0, job.scale == 0.0);
    let nth = min(u32(clamp(place, 0.0, f32(STEPS))), STEPS - 1u);
    pixels[i] = select(colours[nth], 0u, is_nan(bits));
}
