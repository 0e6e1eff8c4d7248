// One step: each cell pulls its populations from its neighbours, and collides them.

// The momentum that a closed edge adds to a population that bounces off it. `t` is the position
// along the edge, from 0 to 1.
fn wall_momentum(edge: vec4f, direction: u32, t: f32) -> f32 {
    let profile = select(1.0, 4.0 * t * (1.0 - t), edge.z != 0.0);
    return 6.0 * weight(direction) * profile * dot_velocity(direction, edge.xy);
}

fn incoming(position: vec2u, blocked: u32, direction: u32) -> f32 {
    let source = upstream(position, direction);
    let velocity = VELOCITIES[direction];
    let x_edge = params.edges[u32(velocity.x < 0)];
    let y_edge = params.edges[2u + u32(velocity.y < 0)];
    let closed = source.hits_edge & (vec2(x_edge.w, y_edge.w) == vec2(CLOSED));
    if any(closed) || is_blocked(blocked, direction) {
        let t = (vec2f(position) + 0.5 - 0.5 * vec2f(velocity)) / vec2(f32(params.width), f32(params.height));
        let wall_momenta = select(vec2f(), vec2(wall_momentum(x_edge, direction, t.y), wall_momentum(y_edge, direction, t.x)), closed);
        return population(opposite(direction), cell_at(position)) + (wall_momenta.x + wall_momenta.y);
    }
    var value = population(direction, cell_at(source.position));
    if any(source.hits_edge) {
        value -= weight(direction) * moments(populations(cell_at(source.position))).x;
    }
    return value;
}

fn incoming_interior(cell: u32, direction: u32) -> f32 {
    return population(direction, cell - cell_at(bitcast<vec2u>(VELOCITIES[direction])));
}

fn stream(cell: u32, blocked: u32) -> array<f32, 9> {
    let position = position_of(cell);
    if blocked == 0u && all(position > vec2(0u)) && all(position + 1u < vec2(params.width, params.height)) {
        return array(
            incoming_interior(cell, 0u), incoming_interior(cell, 1u), incoming_interior(cell, 2u), incoming_interior(cell, 3u), incoming_interior(cell, 4u),
            incoming_interior(cell, 5u), incoming_interior(cell, 6u), incoming_interior(cell, 7u), incoming_interior(cell, 8u),
        );
    }
    var f = array<f32, 9>();
    for (var direction = 0u; direction < 9u && blocked != SOLID; direction++) {
        f[direction] = incoming(position, blocked, direction);
    }
    return f;
}

fn equilibrium(direction: u32, excess: f32, u: vec2f) -> vec2f {
    let speed = dot_velocity(direction, u);
    return weight(direction) * vec2(excess + 4.5 * speed * speed - 1.5 * dot(u, u), 3.0 * speed);
}

fn relax_pair(cell: u32, d: u32, pair: vec2f, m: vec3f, force: vec2f) {
    let f_eq = equilibrium(d, m.x, m.yz);
    let even = params.even_rate * (f_eq.x - 0.5 * (pair.x + pair.y));
    let odd = params.odd_rate * (f_eq.y - 0.5 * (pair.x - pair.y)) + 3.0 * weight(d) * dot_velocity(d, force);
    next[d * params.items + cell] = pair.x + (even + odd);
    next[(d + 4u) * params.items + cell] = pair.y + (even - odd);
}

fn each(cell: u32) {
    let blocked = links_of(cell);
    let f = stream(cell, blocked);
    let m = moments(f);
    let force = select(vec2(params.force_x, params.force_y), vec2f(), blocked == SOLID);
    next[cell] = f[0] + params.even_rate * (equilibrium(0u, m.x, m.yz).x - f[0]);
    relax_pair(cell, 1u, vec2(f[1], f[5]), m, force);
    relax_pair(cell, 2u, vec2(f[2], f[6]), m, force);
    relax_pair(cell, 3u, vec2(f[3], f[7]), m, force);
    relax_pair(cell, 4u, vec2(f[4], f[8]), m, force);
    let squared = dot(m.yz, m.yz);
    if !is_finite(m.x + squared) || squared >= 1.0 {
        atomicStore(&error_flag[0], 1u);
    }
}
