// The GPU's version of `two_rates` in `collision.rs`.
fn collide(before: array<f32, 9>, force: vec2f) -> array<f32, 9> {
    let m = moments(before);
    var f = before;
    f[0] += params.even_rate * (equilibrium(0u, m.x, m.yz).x - f[0]);
    for (var pair = 0u; pair < 4u; pair++) { // unrolled
        const d = pair + 1u;
        let f_eq = equilibrium(d, m.x, m.yz);
        let even = params.even_rate * (f_eq.x - 0.5 * (f[d] + f[d + 4u]));
        let odd = params.odd_rate * (f_eq.y - 0.5 * (f[d] - f[d + 4u])) + 3.0 * weight(d) * dot_velocity(d, force);
        f[d] += even + odd;
        f[d + 4u] += even - odd;
    }
    let squared = dot(m.yz, m.yz);
    if !is_finite(m.x + squared) || squared >= 1.0 {
        diverges();
    }
    return f;
}
