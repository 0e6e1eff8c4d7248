// Classifies a cell's eight neighbours as space, kin, strangers or prey, from their surfaces. A
// surface is the top byte of an occupancy word: alive, wall and tag. A ring is the eight surfaces
// round a cell, by direction.
//
// Each test takes words of four surfaces, and answers in the top bit of each byte. Adding a
// constant to a six-bit tag carries into that bit exactly when the tag is too large.

const TAG_BITS = MAX_TAG * LANE_ONES;
const_assert SURFACE_ALIVE == 0x80u && SURFACE_WALL == 0x40u && MAX_TAG == 0x3fu;

fn is_space(seen: vec4<u32>) -> vec4<u32> {
    return ~(seen | (seen << vec4(1u)));
}

fn tag_differs(seen: vec4<u32>, surfaces: u32) -> vec4<u32> {
    return ((seen ^ vec4(surfaces)) & vec4(TAG_BITS)) + 0x7fu * LANE_ONES;
}

// A cell whose tag is within reach of the key, kin or not.
fn is_prey(seen: vec4<u32>, keys: u32) -> vec4<u32> {
    let offset = (TOP_BITS + rates.reach * LANE_ONES - keys) & TAG_BITS;
    return seen & (TOP_BITS + 2u * rates.reach * LANE_ONES - ((seen + offset) & vec4(TAG_BITS)));
}

const WALL_BITS = SURFACE_WALL * LANE_ONES;

// Puts a wall in each lane that has a wall on both sides, and leaves the other lanes as they are.
fn wall_between(seen: u32, beside: u32) -> u32 {
    let corners = beside & WALL_BITS;
    return (seen & ~((corners / SURFACE_WALL) * 255u)) | corners;
}

// One cell's ring, with a wall in each diagonal direction that lies between two walls. So even a
// thin diagonal line holds cells in.
fn block_diagonals(ring: vec2<u32>) -> vec2<u32> {
    if ((ring.x | ring.y) & WALL_BITS) == 0u {
        return ring;
    }
    let beside = (ring << vec2(8u)) & ((ring >> vec2(8u)) | (ring.yx << vec2(24u))) & vec2(0xff00ff00u);
    return vec2(wall_between(ring.x, beside.x), wall_between(ring.y, beside.y));
}

fn has_corners(ring: Ring) -> bool {
    return ((ring.low.x | ring.high.x) & (ring.low.z | ring.high.z) & WALL_BITS) != 0u;
}

// `block_diagonals` for the four cells of a quad.
fn block_quad_diagonals(ring: Ring) -> Ring {
    let low = ring.low;
    let high = ring.high;
    return Ring(
        vec4(low.x, wall_between(low.y, low.x & low.z), low.z, wall_between(low.w, low.z & high.x)),
        vec4(high.x, wall_between(high.y, high.x & high.z), high.z, wall_between(high.w, high.z & low.x)),
    );
}

// A one in each lane for which some neighbour passed the test.
fn in_any(low: vec4<u32>, high: vec4<u32>) -> u32 {
    let both = low | high;
    return ((both.x | both.y | both.z | both.w) & TOP_BITS) >> 7u;
}

// For each lane, over the three positions of a row around it: the number of cells, plus 16 if there
// is space. The counts of three rows add up to those of a neighbourhood.
fn row_counts(row: Row) -> u32 {
    let space = is_space(vec4(row.west, row.centre, row.east, TOP_BITS));
    let ones = row.west ^ row.centre ^ row.east;
    let twos = (row.west & row.centre) | (row.east & (row.west | row.centre));
    return ((ones & TOP_BITS) >> 7u) + ((twos & TOP_BITS) >> 6u) + (((space.x | space.y | space.z) & TOP_BITS) >> 3u);
}

// The sum of `row_counts` around a quad, taken from a ring whose diagonals have been blocked.
fn ring_counts(ring: Ring, surfaces: u32) -> u32 {
    return row_counts(Row(ring.high.y, ring.high.z, ring.high.w))
        + row_counts(Row(ring.high.x, surfaces, ring.low.x))
        + row_counts(Row(ring.low.w, ring.low.z, ring.low.y));
}

// For each lane of a quad: whether each kind of neighbour is there, and the number of cells, its
// own included.
struct Neighbourhood {
    space: u32,
    prey: u32,
    kin: u32,
    stranger: u32,
    crowd: u32,
}

fn classify_neighbours(ring: Ring, counts: u32, surfaces: u32, keys: u32) -> Neighbourhood {
    let low_strangers = ring.low & tag_differs(ring.low, surfaces);
    let high_strangers = ring.high & tag_differs(ring.high, surfaces);
    return Neighbourhood(
        ((counts + (0x80u - 16u) * LANE_ONES) & TOP_BITS) >> 7u,
        in_any(is_prey(ring.low, keys), is_prey(ring.high, keys)),
        in_any(ring.low ^ low_strangers, ring.high ^ high_strangers),
        in_any(low_strangers, high_strangers),
        counts & (15u * LANE_ONES),
    );
}

// The directions in which one cell could aim an action. `ring` has its eight neighbours' surfaces.
fn target_directions(action: u32, ring: vec2<u32>, surface: u32, key: u32) -> u32 {
    let seen = ring.xyxy;
    let kin = seen & ~tag_differs(seen, surface * LANE_ONES);
    let passed = select(select(is_space(seen), kin, action == SHARE), is_prey(seen, key * LANE_ONES), action == ATTACK);
    return directions_in(passed.xy);
}
