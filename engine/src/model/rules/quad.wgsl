// A quad is four adjacent positions of a row. With a byte (a lane) for each in one word, one
// operation serves all four.

// Multiplying a byte by this copies it into every lane.
const LANE_ONES = 0x01010101u;
const TOP_BITS = 0x80808080u;

fn lane_of(quad: u32, lane: u32) -> u32 {
    return (quad >> (8u * lane)) & 255u;
}

fn lanes_of(quad: u32) -> vec4<u32> {
    return (vec4(quad) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

fn quad_of(lanes: vec4<u32>) -> u32 {
    return lanes.x + (lanes.y << 8u) + (lanes.z << 16u) + (lanes.w << 24u);
}

fn first_quad(y: u32) -> u32 {
    return y * (world.pitch / 4u);
}

fn quad_at(at: vec2<u32>) -> u32 {
    return first_quad(at.y) + at.x / 4u;
}

// A column of quads, and the columns on either side of it.
struct QuadColumn {
    x: u32,
    // Fewer than four at the end of a row whose width is no multiple of four. The padding is zero.
    lanes: u32,
    west_x: u32,
    east_x: u32,
    west_walled: bool,
    east_walled: bool,
}

fn column_at(x: u32) -> QuadColumn {
    let lanes = min(4u, world.width - x);
    let east_x = wrapped_step(x + lanes - 1u, 2u, world.width);
    let walled = world.walled != 0u;
    return QuadColumn(x, lanes, wrapped_step(x, 0u, world.width), east_x, walled && x == 0u, walled && east_x == 0u);
}

// A quad, and the same quad shifted so that each lane holds its western or eastern neighbour.
struct Row {
    west: u32,
    centre: u32,
    east: u32,
}

fn row_of(column: QuadColumn, west: u32, centre: u32, east: u32) -> Row {
    return Row((centre << 8u) | west, centre, (centre >> 8u) | (east << (8u * (column.lanes - 1u))));
}

// The eight neighbours of each lane: directions 0 to 3, and 4 to 7.
struct Ring {
    low: vec4<u32>,
    high: vec4<u32>,
}

fn ring_of(north: Row, middle: Row, south: Row) -> Ring {
    return Ring(
        vec4(middle.east, south.east, south.centre, south.west),
        vec4(middle.west, north.west, north.centre, north.east),
    );
}

// The mask of directions whose byte has its top bit set, for one cell's eight neighbours in two
// words. The product gathers the bits into its top byte.
fn directions_in(ring: vec2<u32>) -> u32 {
    return ((((ring.x & TOP_BITS) >> 7u) | ((ring.y & TOP_BITS) >> 3u)) * 0x01020408u) >> 24u;
}
