// Which tile a workgroup of a standard pass takes. `backend/gpu/activity.rs` makes the lists.
//
// A pass is compiled with lists or without, since a choice at run time slows a full world. It defines
// `claim_word(index)`, since the lists follow the claims in their buffer.

// The column and the row of the tile. `nth` is the index of the pass in the tick.
fn tile_of(group: vec3<u32>, nth: u32) -> vec2<u32> {
    if !IS_LISTED {
        return vec2(group.x, tile_row(group, nth));
    }
    let lists = block_environment_index(vec2(0u, world.height + MAP_BLOCK - 1u));
    let entry = claim_word(lists + LISTED_PASSES * (world.first_tile_row + group.y) + nth);
    return vec2(entry & 0xffffu, (entry >> 16u) + group.x);
}
