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
    return seen & ~((((seen & vec4(TAGS)) + turn) & vec4(TAGS)) + (0x7fu - 2u * rates.reach) * EACH);
}

// One, in each lane for which some neighbour passed the test.
fn in_any(low: vec4<u32>, high: vec4<u32>) -> u32 {
    let both = low | high;
    return ((both.x | both.y | both.z | both.w) & TOPS) >> 7u;
}

// For each lane of a quad: whether each kind of neighbour is there, and how many cells are.
struct Near {
    space: u32,
    prey: u32,
    kin: u32,
    stranger: u32,
    crowd: u32,
}

fn look(ring: Ring, surfaces: u32, keys: u32) -> Near {
    let low_differs = tag_differs(ring.low, surfaces);
    let high_differs = tag_differs(ring.high, surfaces);
    return Near(
        in_any(is_space(ring.low), is_space(ring.high)),
        in_any(is_prey(ring.low, keys), is_prey(ring.high, keys)),
        in_any(ring.low & ~low_differs, ring.high & ~high_differs),
        in_any(ring.low & low_differs, ring.high & high_differs),
        dot(((ring.low & vec4(TOPS)) >> vec4(7u)) + ((ring.high & vec4(TOPS)) >> vec4(7u)), vec4(1u)),
    );
}

// The directions in which one cell could aim an action. `ring` has its eight neighbours' surfaces.
fn options_for(action: u32, ring: vec2<u32>, surface: u32, key: u32) -> u32 {
    let seen = ring.xyxy;
    let kin = seen & ~tag_differs(seen, surface * EACH);
    let passed = select(select(is_space(seen), kin, action == SHARE), is_prey(seen, key * EACH), action == ATTACK);
    return directions_in(passed.xy);
}
