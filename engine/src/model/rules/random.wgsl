// Randomness: a stateless hash of a position, under a key mixed from the seed and the tick.

// The second word of the key enters between rounds. With the first alone, every key would
// deal the same draws to different positions.
fn keyed_draw(key: vec4<u32>, purpose: u32, position: u32) -> u32 {
    let first = key.x + purpose * key.z;
    let second = key.y + purpose * key.w;
    var x = position * GOLDEN + first;
    x = (x ^ (x >> 16u)) * MIX_A + second;
    x = (x ^ (x >> 16u)) * MIX_B;
    return x ^ (x >> 16u);
}

// A permutation of all words.
fn mix_word(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * MIX_A;
    x = (x ^ (x >> 16u)) * MIX_B;
    return x ^ (x >> 16u);
}

// A number under `limit`, from the low half of a draw.
fn below(limit: u32, drawn: u32) -> u32 {
    return ((drawn & FINE_MASK) * limit) >> FINE_BITS;
}

// Rounds a fine amount up or down by the low half of a draw, so that its mean is exact.
fn round_fine(fine: u32, drawn: u32) -> u32 {
    return (fine + (drawn & FINE_MASK)) >> FINE_BITS;
}
