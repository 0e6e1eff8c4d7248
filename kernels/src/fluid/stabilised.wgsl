// The GPU's version of `stabilised` in `collision.rs`.
fn collide(before: array<f32, 9>, force: vec2f) -> array<f32, 9> {
    let m = moments(before);
    var f = before;
    let stress = vec2(0.5 * ((f[1] + f[5]) - (f[2] + f[6]) - (m.y * m.y - m.z * m.z)), (f[3] + f[7]) - (f[4] + f[8]) - m.y * m.z);
    let speed = length(m.yz);
    let shear = length(stress);
    let beyond = max(speed - params.smooth_speed, 0.0);
    let smoothed = params.time + 3.0 * beyond * beyond;
    let time = 0.5 * (smoothed + sqrt(smoothed * smoothed + 36.0 * params.smagorinsky * params.smagorinsky * shear));
    let kept = (1.0 - 1.0 / time) * select(1.0, params.max_stress / shear, shear > params.max_stress);
    let u = m.yz * select(1.0, params.max_speed / speed, speed > params.max_speed);
    let bounded = clamp(m.x, -params.max_excess, params.max_excess);
    f[0] = equilibrium(0u, bounded, u).x;
    for (var pair = 0u; pair < 4u; pair++) { // unrolled
        const d = pair + 1u;
        const c = vec2f(VELOCITIES[d]);
        let f_eq = equilibrium(d, bounded, u);
        let even = f_eq.x + kept * dot(vec2(0.5 * (c.x * c.x - c.y * c.y), 0.25 * c.x * c.y), stress);
        let odd = f_eq.y + 3.0 * weight(d) * dot_velocity(d, force);
        f[d] = even + odd;
        f[d + 4u] = even - odd;
    }
    if !is_finite(m.x + speed + shear) {
        diverges();
    }
    return f;
}
