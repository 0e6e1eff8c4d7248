// What a cell makes of the surfaces of its eight neighbours, for the four cells of a quad at once.

// Masks of directions: for one cell, or a byte for each lane of a quad.
struct Near {
    space: u32,
    cells: u32,
    // Cells with the same tag as this one.
    kin: u32,
    // Cells whose tag is within reach of this one's key, kin or not.
    prey: u32,
}

const TAGS = MAX_TAG * EACH;
const_assert SURFACE_ALIVE == 0x80u && SURFACE_WALL == 0x40u && MAX_TAG == 0x3fu;

fn look(ring: Ring, surfaces: u32, keys: u32) -> Near {
    let cells = directions_of(ring.low, ring.high);
    let walls = directions_of(ring.low << vec4(1u), ring.high << vec4(1u));

    // Adding a constant to each six-bit lane carries into its top bit when the lane is too large.
    let tags = vec4(TAGS);
    let differs = vec4(0x7fu * EACH);
    let own = vec4(surfaces);
    let strangers = directions_of(((ring.low ^ own) & tags) + differs, ((ring.high ^ own) & tags) + differs);

    let turn = vec4((TOPS + rates.reach * EACH - keys) & TAGS);
    let too_far = vec4((0x7fu - 2u * rates.reach) * EACH);
    let safe = directions_of(
        (((ring.low & tags) + turn) & tags) + too_far,
        (((ring.high & tags) + turn) & tags) + too_far,
    );
    return Near(~(cells | walls), cells, cells & ~strangers, cells & ~safe);
}

fn near_lane(near: Near, lane: u32) -> Near {
    return Near(lane_of(near.space, lane), lane_of(near.cells, lane), lane_of(near.kin, lane), lane_of(near.prey, lane));
}
