// Each cell pulls its populations from its neighbours. All nine are first read as if no boundary
// were near, so that the loads overlap, and `at_boundaries` then replaces those that cross one.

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

fn at_boundaries(position: vec2u, blocked: u32, pulled: array<f32, 9>) -> array<f32, 9> {
    let size = vec2(params.width, params.height);
    var f = pulled;
    if blocked != 0u || any(position == vec2(0u)) || any(position + 1u == size) {
        var crossing = blocked << 1u;
        for (var d = 0u; d < 9u; d++) { // unrolled
            crossing |= u32(any(position - bitcast<vec2u>(VELOCITIES[d]) >= size)) << d;
            f[d] = select(f[d], 0.0, blocked == SOLID);
        }
        for (; crossing != 0u && blocked != SOLID; crossing &= crossing - 1u) {
            let direction = firstTrailingBit(crossing);
            let value = incoming(position, blocked, direction);
            for (var d = 0u; d < 9u; d++) { // unrolled
                f[d] = select(f[d], value, d == direction);
            }
        }
    }
    return f;
}

// The populations after a step, from those that were pulled.
fn step_cell(position: vec2u, blocked: u32, pulled: array<f32, 9>) -> array<f32, 9> {
    let force = select(vec2(params.force_x, params.force_y), vec2f(), blocked == SOLID);
    return collide(at_boundaries(position, blocked, pulled), force);
}

fn diverges() {
    atomicStore(&error_flag[0], 1u);
}
