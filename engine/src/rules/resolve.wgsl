// The second pass: each position picks one of the neighbours that aim at it.
//
// The ground's turn shares the dispatch. It waits on memory while this computes.

var<storage, read> intents: array<u32>;
var<storage, read_write> claims: array<u32>;

// The top bit of each lane whose neighbour in these directions aims back at it.
fn aims_here(ring: vec4<u32>, directions: vec4<u32>) -> vec4<u32> {
    let wanted = (vec4(AIMED) | (directions ^ vec4(4u))) * EACH;
    return ~(((ring & vec4(AIM_BITS * EACH)) ^ wanted) + 0x7fu * EACH) & vec4(TOPS);
}

fn attacks(ring: vec4<u32>) -> vec4<u32> {
    return (ring & vec4(with_action(0u, ATTACK) * EACH)) + (0x80u - with_action(0u, ATTACK)) * EACH;
}

// The claims on the quad that starts at `at`.
fn resolve_quad(at: vec2<u32>, lanes: u32, ring: Ring) -> u32 {
    let low = aims_here(ring.low, vec4(0u, 1u, 2u, 3u));
    let high = aims_here(ring.high, vec4(4u, 5u, 6u, 7u));
    let low_ones = low >> vec4(7u);
    let high_ones = high >> vec4(7u);
    let alone = (ring.low & (low_ones * 255u)) | (ring.high & (high_ones * 255u));
    var claim = alone.x | alone.y | alone.z | alone.w;

    let contenders = dot(low_ones + high_ones, vec4(1u));
    var contested = (contenders + 0x7eu * EACH) & (TOPS >> (8u * (4u - lanes)));
    while contested != 0u {
        // Attacks outrank gifts, and then all are equal.
        let lane = firstLeadingBit(contested) / 8u;
        let aiming = lane_of(directions_of(low, high), lane);
        let attacking = lane_of(directions_of(attacks(ring.low), attacks(ring.high)), lane);
        let options = select(aiming, aiming & attacking, (aiming & attacking) != 0u);
        let winner = pick(options, draw(FOR_CONTEST, position_at(at) + lane));
        let intent = lane_of(select(ring.low, ring.high, winner >= 4u)[winner % 4u], lane);
        let others = ~(255u << (8u * lane));
        claim = (claim & others) | (intent << (8u * lane));
        contested &= others;
        count(CONFLICTS, 1u);
    }
    return claim;
}

// The row before, at or after `y`, for `step` 0, 1 or 2. It wraps even in a walled world, where
// nothing aims across the edge.
fn read_row(strip: Strip, y: u32, step: u32) -> Row {
    let start = along(y, step, world.height) * (world.pitch / 4u);
    let west = lane_of(intents[start + strip.west_x / 4u], strip.west_x % 4u);
    let east = lane_of(intents[start + strip.east_x / 4u], strip.east_x % 4u);
    return row_of(strip, west, intents[start + strip.x / 4u], east);
}

fn resolve_strip(corner: vec2<u32>) {
    let strip = strip_at(corner.x);
    var north = read_row(strip, corner.y, 0u);
    var middle = read_row(strip, corner.y, 1u);
    for (var y = corner.y; y < min(corner.y + TILE_ROWS, world.height); y++) {
        let at = vec2(corner.x, y);
        let south = read_row(strip, y, 2u);
        claims[index_at(at) / 4u] = resolve_quad(at, strip.lanes, ring_of(north, middle, south));
        north = middle;
        middle = south;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_tallies(thread);
    let tile = group.xy * vec2(4u * THREADS, TILE_ROWS);
    if tile.x + 4u * thread < world.width {
        resolve_strip(tile + vec2(4u * thread, 0u));
    }
    turn_ground(tile, thread);
    close_tallies(group, thread);
}
