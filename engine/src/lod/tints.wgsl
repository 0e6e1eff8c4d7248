// The host tints each species by its clade at a census. Younger species take an ancestor's tint.

var<uniform> lens: Lens;
var<storage, read> origins: array<Origin>;
var<storage, read_write> tints: array<u32>;

fn is_tinted(slot: u32) -> bool {
    let origin = origins[slot];
    let same_era = origin.born_high == lens.tinted_high;
    return slot < RESERVED_SLOTS || select(origin.born_high < lens.tinted_high, origin.born_low <= lens.tinted_low, same_era);
}

fn inherit_tint(first: u32) -> u32 {
    var slot = first;
    for (var generation = 0u; generation < MOST_GENERATIONS; generation++) {
        if is_tinted(slot) {
            return tints[FIRST_TINT + slot];
        }
        slot = min(origins[slot].parent, world.slots - 1u);
    }
    return UNKNOWN_TINT;
}

// Only tinted slots are read and only the others written, so it works in place.
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < world.slots && !is_tinted(id.x) {
        tints[FIRST_TINT + id.x] = inherit_tint(id.x);
    }
}
