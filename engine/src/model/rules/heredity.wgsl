// What a child inherits: traits that drift, and perhaps a mutation of its genome.

var<uniform> heredity: Heredity;

// Whether an event happens, whose 64-bit probability is the first two words of `rate`. That keeps
// even one in a billion accurate.
fn happens(rate: vec4<u32>, purpose: u32, position: u32) -> bool {
    let high = draw(purpose, position);
    if high != rate.x {
        return high < rate.x;
    }
    return draw(purpose + 1u, position) < rate.y;
}

// A child's value of one drifting trait.
fn drift(which: u32, value: u32, position: u32) -> u32 {
    let rate = heredity.drift[which];
    let purpose = FOR_DRIFT + 3u * which;
    if !happens(rate, purpose, position) {
        return value;
    }
    let drawn = draw(purpose + 2u, position);
    if which >= DRIFT_KEY {
        return drift_around(value, rate.z, MAX_TAG, drawn);
    }
    return drift_within(value, rate.z, rate.w, drawn);
}

// The occupancy and traits of a child born at `position`.
fn inherit(parent: u32, traits_word: u32, position: u32) -> vec2<u32> {
    var drifted = with_diet(traits_word, drift(DRIFT_DIET, diet_of(traits_word), position));
    drifted = with_armour(drifted, drift(DRIFT_ARMOUR, armour_of(traits_word), position));
    drifted = with_optimum(drifted, drift(DRIFT_OPTIMUM, optimum_of(traits_word), position));
    drifted = with_key(drifted, drift(DRIFT_KEY, key_of(traits_word), position));
    return vec2(with_tag(parent, drift(DRIFT_TAG, tag_of(parent), position)), drifted);
}

// Whether the child born at `position` has a genome mutation. The probabilities are cumulative, so
// the last covers every kind.
fn mutates(position: u32) -> bool {
    return happens(heredity.mutation[MUTATIONS - 1u], FOR_MUTATION, position);
}
