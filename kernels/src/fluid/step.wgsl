// A cell pulls in its populations, and collides them.

// What a closed edge adds to a population that bounces off it. `t` is how far along the edge.
fn push(edge: vec4f, direction: u32, t: f32) -> f32 {
    let profile = select(1.0, 4.0 * t * (1.0 - t), edge.z != 0.0);
    return 6.0 * weight(direction) * profile * along(direction, edge.xy);
}

fn arriving(place: vec2u, blocked: u32, direction: u32) -> f32 {
    let source = upstream(place, direction);
    let stride = STEPS[direction];
    let side = job.edges[u32(stride.x < 0)];
    let level = job.edges[2u + u32(stride.y < 0)];
    let closed = source.stopped & (vec2(side.w, level.w) == vec2(CLOSED));
    if any(closed) || is_blocked(blocked, direction) {
        let t = (vec2f(place) + 0.5 - 0.5 * vec2f(stride)) / vec2(f32(job.width), f32(job.height));
        let pushes = select(vec2f(), vec2(push(side, direction, t.y), push(level, direction, t.x)), closed);
        return population(opposite(direction), cell_at(place)) + (pushes.x + pushes.y);
    }
    var value = population(direction, cell_at(source.place));
    if any(source.stopped) {
        value -= weight(direction) * moments(populations(cell_at(source.place))).x;
    }
    return value;
}

fn inner(cell: u32, direction: u32) -> f32 {
    return population(direction, cell - cell_at(bitcast<vec2u>(STEPS[direction])));
}

fn stream(cell: u32, blocked: u32) -> array<f32, 9> {
    let place = place_of(cell);
    if blocked == 0u && all(place > vec2(0u)) && all(place + 1u < vec2(job.width, job.height)) {
        return array(
            inner(cell, 0u), inner(cell, 1u), inner(cell, 2u), inner(cell, 3u), inner(cell, 4u),
            inner(cell, 5u), inner(cell, 6u), inner(cell, 7u), inner(cell, 8u),
        );
    }
    var f = array<f32, 9>();
    for (var direction = 0u; direction < 9u && blocked != SOLID; direction++) {
        f[direction] = arriving(place, blocked, direction);
    }
    return f;
}

fn equilibrium(direction: u32, excess: f32, u: vec2f) -> vec2f {
    let speed = along(direction, u);
    return weight(direction) * vec2(excess + 4.5 * speed * speed - 1.5 * dot(u, u), 3.0 * speed);
}

fn relax_pair(cell: u32, d: u32, pair: vec2f, m: vec3f, force: vec2f) {
    let aim = equilibrium(d, m.x, m.yz);
    let even = job.even_rate * (aim.x - 0.5 * (pair.x + pair.y));
    let odd = job.odd_rate * (aim.y - 0.5 * (pair.x - pair.y)) + 3.0 * weight(d) * along(d, force);
    next[d * job.items + cell] = pair.x + (even + odd);
    next[(d + 4u) * job.items + cell] = pair.y + (even - odd);
}

fn each(cell: u32) {
    let blocked = links_of(cell);
    let f = stream(cell, blocked);
    let m = moments(f);
    let force = select(vec2(job.force_x, job.force_y), vec2f(), blocked == SOLID);
    next[cell] = f[0] + job.even_rate * (equilibrium(0u, m.x, m.yz).x - f[0]);
    relax_pair(cell, 1u, vec2(f[1], f[5]), m, force);
    relax_pair(cell, 2u, vec2(f[2], f[6]), m, force);
    relax_pair(cell, 3u, vec2(f[3], f[7]), m, force);
    relax_pair(cell, 4u, vec2(f[4], f[8]), m, force);
    let squared = dot(m.yz, m.yz);
    if !is_finite(m.x + squared) || squared >= 1.0 {
        atomicStore(&alarm[0], 1u);
    }
}
