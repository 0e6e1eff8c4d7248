// The host tints each species by its clade at a collection. Younger species take an ancestor's tint.

var<uniform> lens: Lens;
var<storage, read> origins: array<Origin>;
var<storage, read_write> tints: array<atomic<u32>>;

fn is_tinted(slot: u32) -> bool {
    let origin = origins[slot];
    let same_era = origin.born_high == lens.tinted_high;
    return slot < RESERVED_SLOTS || select(origin.born_high < lens.tinted_high, origin.born_low <= lens.tinted_low, same_era);
}

fn inherit_tint(first: u32) -> u32 {
    var slot = first;
    for (var generation = 0u; generation < MOST_GENERATIONS; generation++) {
        if is_tinted(slot) {
            return atomicLoad(&tints[FIRST_TINT + slot]);
        }
        slot = min(origins[slot].parent, arrayLength(&origins) - 1u);
    }
    return UNKNOWN_TINT;
}

fn tint(slot: u32) -> u32 {
    let inherited = inherit_tint(slot);
    let own = origins[slot];
    let is_lit = all(vec3(own.born_low, own.born_high, own.site) == vec3(lens.lit_born_low, lens.lit_born_high, lens.lit_site));
    return select(inherited, (inherited % LIT) | select(0u, LIT, is_lit), lens.highlight == SPECIES_LIT);
}

// Only tinted slots are read, and what is taken from them stays the same, so it works in place.
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_for(id);
    if slot < arrayLength(&origins) {
        atomicStore(&tints[FIRST_TINT + slot], tint(slot));
    }
}
