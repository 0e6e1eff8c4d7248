// The GPU's version of `lattice.rs`. An edge is a vec4f: its velocity in xy, whether its profile is
// parabolic in z, and its kind in w.

fn opposite(direction: u32) -> u32 {
    return select((direction + 3u) % 8u + 1u, 0u, direction == 0u);
}

fn weight(direction: u32) -> f32 {
    return WEIGHTS[direction];
}

fn dot_velocity(direction: u32, vector: vec2f) -> f32 {
    return dot(vec2f(VELOCITIES[direction]), vector);
}

// The density minus 1, and the momentum.
fn moments(f: array<f32, 9>) -> vec3f {
    let excess = f[0] + (f[1] + f[5]) + (f[2] + f[6]) + ((f[3] + f[7]) + (f[4] + f[8]));
    let diagonal = f[3] - f[7];
    let antidiagonal = f[4] - f[8];
    return vec3(excess, f[1] - f[5] + (diagonal - antidiagonal), f[2] - f[6] + (diagonal + antidiagonal));
}

fn cell_at(position: vec2u) -> u32 {
    return position.y * params.width + position.x;
}

fn position_of(cell: u32) -> vec2u {
    return vec2(cell % params.width, cell / params.width);
}

fn links_of(cell: u32) -> u32 {
    return (links[cell / 4u] >> (8u * (cell % 4u))) & 0xffu;
}

fn is_blocked(blocked: u32, direction: u32) -> bool {
    return (((blocked << 1u) >> direction) & 1u) != 0u;
}

fn populations(cell: u32) -> array<f32, 9> {
    return array(
        population(0u, cell), population(1u, cell), population(2u, cell),
        population(3u, cell), population(4u, cell), population(5u, cell),
        population(6u, cell), population(7u, cell), population(8u, cell),
    );
}

struct Upstream {
    // The upstream cell. A coordinate is left unchanged where an edge is in the way.
    position: vec2u,
    hits_edge: vec2<bool>,
}

fn upstream(position: vec2u, direction: u32) -> Upstream {
    let size = vec2(params.width, params.height);
    let back = position - bitcast<vec2u>(VELOCITIES[direction]);
    let wraps = vec2(params.edges[0].w, params.edges[2].w) == vec2(PERIODIC);
    let beyond = select(position, size - 1u - position, wraps);
    return Upstream(select(beyond, back, back < size), (back >= size) & !wraps);
}

// The equilibrium population, as its parts that are even and odd under reversal of the direction.
fn equilibrium(direction: u32, excess: f32, u: vec2f) -> vec2f {
    let speed = dot_velocity(direction, u);
    return weight(direction) * vec2(excess + 4.5 * speed * speed - 1.5 * dot(u, u), 3.0 * speed);
}
