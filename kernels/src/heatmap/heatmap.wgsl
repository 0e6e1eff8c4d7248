alias Fetched = u32;

fn fetch(i: u32) -> Fetched {
    let bits = values[i];
    let position = select((bitcast<f32>(bits) - params.first) * params.scale, 0.0, params.scale == 0.0);
    let nth = min(u32(clamp(position, 0.0, f32(STEPS))), STEPS - 1u);
    return select(colours[nth], 0u, is_nan(bits));
}

fn finish(i: u32, pixel: Fetched) {
    pixels[i] = pixel;
}
