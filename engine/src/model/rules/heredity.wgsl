// What a child inherits: traits that drift, and perhaps a mutation of its genome.

// Whether two draws fall under 64-bit odds, which keeps one in a billion accurate.
fn happens(odds: vec4<u32>, purpose: u32, position: u32) -> bool {
    let high = draw(purpose, position);
    if high != odds.x {
        return high < odds.x;
    }
    return draw(purpose + 1u, position) < odds.y;
}

// `value` moved by `step` in the direction that the top bit of a draw gives, within 0..=limit.
fn nudge(value: u32, step: u32, limit: u32, drawn: u32) -> u32 {
    return select(value - min(step, value), min(value + step, limit), (drawn >> 31u) != 0u);
}

fn drift(which: u32, value: u32, position: u32) -> u32 {
    let odds = rates.drift[which];
    let purpose = FOR_DRIFT + 3u * which;
    if !happens(odds, purpose, position) {
        return value;
    }
    let drawn = draw(purpose + 2u, position);
    let step = 1u + below(odds.z, drawn);
    if which >= DRIFT_KEY {
        return select(value - step, value + step, (drawn >> 31u) != 0u) & MAX_TAG;
    }
    return nudge(value, step, odds.w, drawn);
}

// The occupancy and traits of a child born at `position`.
fn inherit(parent: u32, inherited: u32, position: u32) -> vec2<u32> {
    var drifted = with_diet(inherited, drift(DRIFT_DIET, diet_of(inherited), position));
    drifted = with_armour(drifted, drift(DRIFT_ARMOUR, armour_of(inherited), position));
    drifted = with_optimum(drifted, drift(DRIFT_OPTIMUM, optimum_of(inherited), position));
    drifted = with_key(drifted, drift(DRIFT_KEY, key_of(inherited), position));
    return vec2(with_tag(parent, drift(DRIFT_TAG, tag_of(parent), position)), drifted);
}

// The odds are running totals, so the last covers every kind of mutation.
fn mutates(position: u32) -> bool {
    return happens(rates.mutation[MUTATIONS - 1u], FOR_MUTATION, position);
}
