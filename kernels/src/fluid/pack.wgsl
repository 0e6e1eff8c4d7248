alias Fetched = vec2f;

fn fetch(word: u32) -> vec2f {
    let at = indices_of(word);
    return vec2(state[at.x], state[at.y]);
}

fn finish(word: u32, pair: vec2f) {
    if !is_finite(pair.x + pair.y) || any(abs(pair) > vec2(params.max_population)) {
        atomicStore(&error_flag[0], 1u);
    }
    packed[word] = to_halves(pair);
}
