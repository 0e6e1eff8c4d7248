// The twin of `lattice.rs`. An edge is its velocity, whether that is parabolic, and its kind.

fn opposite(direction: u32) -> u32 {
    return select((direction + 3u) % 8u + 1u, 0u, direction == 0u);
}

fn weight(direction: u32) -> f32 {
    return WEIGHTS[direction];
}

fn along(direction: u32, vector: vec2f) -> f32 {
    return dot(vec2f(STEPS[direction]), vector);
}

// The density less 1, and the momentum.
fn moments(f: array<f32, 9>) -> vec3f {
    let excess = f[0] + (f[1] + f[5]) + (f[2] + f[6]) + ((f[3] + f[7]) + (f[4] + f[8]));
    let rising = f[3] - f[7];
    let falling = f[4] - f[8];
    return vec3(excess, f[1] - f[5] + (rising - falling), f[2] - f[6] + (rising + falling));
}

fn cell_at(place: vec2u) -> u32 {
    return place.y * job.width + place.x;
}

fn place_of(cell: u32) -> vec2u {
    return vec2(cell % job.width, cell / job.width);
}

fn links_of(cell: u32) -> u32 {
    return (links[cell / 4u] >> (8u * (cell % 4u))) & 0xffu;
}

fn is_blocked(blocked: u32, direction: u32) -> bool {
    return (((blocked << 1u) >> direction) & 1u) != 0u;
}

fn population(direction: u32, cell: u32) -> f32 {
    return state[direction * job.items + cell];
}

fn populations(cell: u32) -> array<f32, 9> {
    return array(
        population(0u, cell), population(1u, cell), population(2u, cell),
        population(3u, cell), population(4u, cell), population(5u, cell),
        population(6u, cell), population(7u, cell), population(8u, cell),
    );
}

struct Upstream {
    // Along an axis with an edge in the way, it stays where it was.
    place: vec2u,
    stopped: vec2<bool>,
}

fn upstream(place: vec2u, direction: u32) -> Upstream {
    let size = vec2(job.width, job.height);
    let back = place - bitcast<vec2u>(STEPS[direction]);
    let wraps = vec2(job.edges[0].w, job.edges[2].w) == vec2(PERIODIC);
    let beyond = select(place, size - 1u - place, wraps);
    return Upstream(select(beyond, back, back < size), (back >= size) & !wraps);
}
