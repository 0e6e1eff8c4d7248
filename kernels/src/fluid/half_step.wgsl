// One step of the two cells that share a word.

fn population(direction: u32, cell: u32) -> f32 {
    let position = position_of(cell);
    return from_halves(state[direction * params.items + position.y * params.pitch + position.x / 2u])[position.x % 2u];
}

fn halves_at(word: u32) -> vec2f {
    return from_halves(state[min(word, 9u * params.items - 1u)]);
}

// What both cells would pull along a direction, if no boundary were near.
fn pull(word: u32, direction: u32, velocity: vec2i) -> vec2f {
    let source = direction * params.items + word - bitcast<u32>(velocity.y) * params.pitch;
    let pair = halves_at(source);
    if velocity.x == 0 {
        return pair;
    }
    let beside = halves_at(source - bitcast<u32>(velocity.x));
    return select(vec2(pair.y, beside.x), vec2(beside.y, pair.x), velocity.x > 0);
}

fn each(word: u32) {
    var left: array<f32, 9>;
    var right: array<f32, 9>;
    for (var d = 0u; d < 9u; d++) { // unrolled
        let pair = pull(word, d, VELOCITIES[d]);
        left[d] = pair.x;
        right[d] = pair.y;
    }
    let position = vec2(word % params.pitch * 2u, word / params.pitch);
    let cells = indices_of(word);
    let blocked = vec2(links_of(cells.x), select(links_of(cells.y), SOLID, cells.x == cells.y));
    left = step_cell(position, blocked.x, left);
    right = step_cell(position + vec2(1u, 0u), blocked.y, right);
    var largest = 0.0;
    for (var d = 0u; d < 9u; d++) { // unrolled
        largest = max(largest, max(abs(left[d]), abs(right[d])));
        next[d * params.items + word] = to_halves(vec2(left[d], right[d]));
    }
    if largest > params.max_population {
        diverges();
    }
}
