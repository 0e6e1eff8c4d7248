// What a cell makes of the surfaces of its eight neighbours.
//
// Each test takes words of four surfaces, and answers in the top bit of each byte. Adding a
// constant to a six-bit tag carries into that bit exactly when the tag is too large.

const TAGS = MAX_TAG * EACH;
const_assert SURFACE_ALIVE == 0x80u && SURFACE_WALL == 0x40u && MAX_TAG == 0x3fu;

fn is_space(seen: vec4<u32>) -> vec4<u32> {
    return ~(seen | (seen << vec4(1u)));
}

fn tag_differs(seen: vec4<u32>, surfaces: u32) -> vec4<u32> {
    return ((seen ^ vec4(surfaces)) & vec4(TAGS)) + 0x7fu * EACH;
}

// A cell whose tag is within reach of the key, kin or not.
fn is_prey(seen: vec4<u32>, keys: u32) -> vec4<u32> {
    let turn = (TOPS + rates.reach * EACH - keys) & TAGS;
    return seen & (TOPS + 2u * rates.reach * EACH - ((seen + turn) & vec4(TAGS)));
}

const WALLS = SURFACE_WALL * EACH;

// A wall in the lanes that have one on both sides, and what is seen in the rest.
fn hidden(seen: u32, beside: u32) -> u32 {
    let corners = beside & WALLS;
    return (seen & ~((corners / SURFACE_WALL) * 255u)) | corners;
}

// One cell's neighbours, where two walls that touch at a corner hide what lies behind it. So a line
// holds cells in, however thin it is.
fn behind_corners(ring: vec2<u32>) -> vec2<u32> {
    if ((ring.x | ring.y) & WALLS) == 0u {
        return ring;
    }
    let beside = (ring << vec2(8u)) & ((ring >> vec2(8u)) | (ring.yx << vec2(24u))) & vec2(0xff00ff00u);
    return vec2(hidden(ring.x, beside.x), hidden(ring.y, beside.y));
}

fn has_corners(ring: Ring) -> bool {
    return ((ring.low.x | ring.high.x) & (ring.low.z | ring.high.z) & WALLS) != 0u;
}

// The same for a quad.
fn ring_behind_corners(ring: Ring) -> Ring {
    let low = ring.low;
    let high = ring.high;
    return Ring(
        vec4(low.x, hidden(low.y, low.x & low.z), low.z, hidden(low.w, low.z & high.x)),
        vec4(high.x, hidden(high.y, high.x & high.z), high.z, hidden(high.w, high.z & low.x)),
    );
}

// One, in each lane for which some neighbour passed the test.
fn in_any(low: vec4<u32>, high: vec4<u32>) -> u32 {
    let both = low | high;
    return ((both.x | both.y | both.z | both.w) & TOPS) >> 7u;
}

// For each lane, over its three positions in a row: the number of cells, and 16 more if there is
// space. A row serves three quads, and each adds up three of these.
fn occupation(row: Row) -> u32 {
    let space = is_space(vec4(row.west, row.centre, row.east, TOPS));
    let ones = row.west ^ row.centre ^ row.east;
    let twos = (row.west & row.centre) | (row.east & (row.west | row.centre));
    return ((ones & TOPS) >> 7u) + ((twos & TOPS) >> 6u) + (((space.x | space.y | space.z) & TOPS) >> 3u);
}

// The sum of the three rows around a quad, for a ring that differs from those rows.
fn occupation_of(ring: Ring, surfaces: u32) -> u32 {
    return occupation(Row(ring.high.y, ring.high.z, ring.high.w))
        + occupation(Row(ring.high.x, surfaces, ring.low.x))
        + occupation(Row(ring.low.w, ring.low.z, ring.low.y));
}

// For each lane of a quad: whether each kind of neighbour is there, and how many cells are, with its own.
struct Near {
    space: u32,
    prey: u32,
    kin: u32,
    stranger: u32,
    crowd: u32,
}

fn look(ring: Ring, occupied: u32, surfaces: u32, keys: u32) -> Near {
    let low_strangers = ring.low & tag_differs(ring.low, surfaces);
    let high_strangers = ring.high & tag_differs(ring.high, surfaces);
    return Near(
        ((occupied + (0x80u - 16u) * EACH) & TOPS) >> 7u,
        in_any(is_prey(ring.low, keys), is_prey(ring.high, keys)),
        in_any(ring.low ^ low_strangers, ring.high ^ high_strangers),
        in_any(low_strangers, high_strangers),
        occupied & (15u * EACH),
    );
}

// The directions in which one cell could aim an action. `ring` has its eight neighbours' surfaces.
fn options_for(action: u32, ring: vec2<u32>, surface: u32, key: u32) -> u32 {
    let seen = ring.xyxy;
    let kin = seen & ~tag_differs(seen, surface * EACH);
    let passed = select(select(is_space(seen), kin, action == SHARE), is_prey(seen, key * EACH), action == ATTACK);
    return directions_in(passed.xy);
}
