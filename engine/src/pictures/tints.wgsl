// The clade colour of each slot. The host sets them at a collection, and a species born since then
// takes the colour of its nearest ancestor that has one.

var<uniform> lens: Lens;
var<storage, read> origins: array<Origin>;
var<storage, read_write> tints: array<atomic<u32>>;

fn was_coloured_by_host(slot: u32) -> bool {
    let origin = origins[slot];
    let same_high_word = origin.born_high == lens.coloured_at_high;
    return slot < RESERVED_SLOTS || select(origin.born_high < lens.coloured_at_high, origin.born_low <= lens.coloured_at_low, same_high_word);
}

fn inherited_colour(first: u32) -> u32 {
    var slot = first;
    for (var generation = 0u; generation < MOST_GENERATIONS; generation++) {
        if was_coloured_by_host(slot) {
            return atomicLoad(&tints[FIRST_TINT + slot]);
        }
        slot = min(origins[slot].parent, arrayLength(&origins) - 1u);
    }
    return UNKNOWN_TINT;
}

fn clade_colour(slot: u32) -> u32 {
    let inherited = inherited_colour(slot);
    let origin = origins[slot];
    let is_highlighted = all(vec3(origin.born_low, origin.born_high, origin.site) == vec3(lens.species_born_low, lens.species_born_high, lens.species_site));
    return select(inherited, (inherited % LIT) | select(0u, LIT, is_highlighted), lens.highlight == HIGHLIGHT_SPECIES);
}

// This is safe in place: it reads only slots that the host coloured, and keeps the bits that it uses.
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_for(id);
    if slot < arrayLength(&origins) {
        atomicStore(&tints[FIRST_TINT + slot], clade_colour(slot));
    }
}
