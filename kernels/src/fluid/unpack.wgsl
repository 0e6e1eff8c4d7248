alias Fetched = u32;

fn fetch(word: u32) -> u32 {
    return packed[word];
}

fn finish(word: u32, halves: u32) {
    let at = indices_of(word);
    let pair = from_halves(halves);
    state[at.y] = pair.y;
    state[at.x] = pair.x;
}
