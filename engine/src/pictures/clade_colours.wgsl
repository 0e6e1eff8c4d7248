// The clade colour of each slot. The host sets them at a collection, and a species born since then
// takes the colour of its nearest ancestor that has one.

var<uniform> colouring: Colouring;
var<storage, read> origins: array<Origin>;
var<storage, read_write> clade_colours: array<atomic<u32>>;

fn was_coloured_by_host(slot: u32) -> bool {
    let origin = origins[slot];
    let born_high = tick_bits_of(origin.born_high);
    let same_high_word = born_high == colouring.coloured_at_high;
    return slot < RESERVED_SLOTS || select(born_high < colouring.coloured_at_high, origin.born_low <= colouring.coloured_at_low, same_high_word);
}

fn inherited_colour(first: u32) -> u32 {
    var slot = first;
    for (var generation = 0u; generation < MAX_GENERATIONS; generation++) {
        if was_coloured_by_host(slot) {
            return atomicLoad(&clade_colours[FIRST_CLADE_COLOUR + slot]);
        }
        slot = min(origins[slot].parent, arrayLength(&origins) - 1u);
    }
    return UNKNOWN_CLADE_COLOUR;
}

fn clade_colour(slot: u32) -> u32 {
    let inherited = inherited_colour(slot);
    let origin = origins[slot];
    let is_highlighted = all(vec3(origin.born_low, origin.born_high, origin.site) == vec3(colouring.species_born_low, colouring.species_born_high, colouring.species_site));
    return select(inherited, (inherited % HIGHLIGHTED) | select(0u, HIGHLIGHTED, is_highlighted), colouring.highlight == HIGHLIGHT_SPECIES);
}

// This is safe in place: it reads only slots that the host coloured, and keeps the bits that it uses.
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_for(id);
    if slot < arrayLength(&origins) {
        atomicStore(&clade_colours[FIRST_CLADE_COLOUR + slot], clade_colour(slot));
    }
}
