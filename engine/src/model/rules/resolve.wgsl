// The second pass: each position picks one of the neighbours that aim at it.
//
// The few contested positions go through the queue. The ground's update shares this dispatch, since
// it waits on memory while this pass computes.

var<storage, read> intents: array<u32>;
var<storage, read_write> claims: array<atomic<u32>>;

// A one in each lane whose neighbour in these directions aims back at it.
fn aims_here(ring: vec4<u32>, directions: vec4<u32>) -> vec4<u32> {
    let aiming_back = (vec4(AIMED) | (directions ^ vec4(4u))) * LANE_ONES;
    return ((TOP_BITS - ((ring & vec4(AIM_BITS * LANE_ONES)) ^ aiming_back)) >> vec4(7u)) & vec4(LANE_ONES);
}

// For each lane: how many neighbours aim at it, and the claim if that is at most one.
fn contenders(ring: Ring) -> vec2<u32> {
    let low = aims_here(ring.low, vec4(0u, 1u, 2u, 3u));
    let high = aims_here(ring.high, vec4(4u, 5u, 6u, 7u));
    let alone = (ring.low & (low * 255u)) | (ring.high & (high * 255u));
    return vec2(dot(low + high, vec4(1u)), alone.x | alone.y | alone.z | alone.w);
}

fn intent_at(at: vec2<u32>) -> u32 {
    return lane_of(intents[quad_at(at)], at.x % 4u);
}

fn intents_toward(at: vec2<u32>, first: u32) -> vec4<u32> {
    return vec4(
        intent_at(neighbour(at, first)),
        intent_at(neighbour(at, first + 1u)),
        intent_at(neighbour(at, first + 2u)),
        intent_at(neighbour(at, first + 3u)),
    );
}

// The winning intent at a position that several neighbours aim at. Attacks outrank gifts, and
// otherwise all are equally likely.
fn contest(at: vec2<u32>) -> u32 {
    let ring = vec2(quad_of(intents_toward(at, 0u)), quad_of(intents_toward(at, 4u)));
    let back = vec2(AIMED * LANE_ONES) + vec2(0x07060504u, 0x03020100u);
    let aiming = directions_in(~(((ring & vec2(AIM_BITS * LANE_ONES)) ^ back) + 0x7fu * LANE_ONES));
    let attack = with_action(0u, ATTACK);
    let attacking = directions_in((ring & vec2(attack * LANE_ONES)) + (0x80u - attack) * LANE_ONES);
    let options = select(aiming, aiming & attacking, (aiming & attacking) != 0u);
    let winner = pick_direction(options, draw(FOR_CONTEST, position_at(at)));
    return lane_of(select(ring.x, ring.y, winner >= 4u), winner % 4u);
}

// The row before, at or after `y`, for `step` 0, 1 or 2. It wraps even in a walled world, where
// nothing aims across the edge.
fn read_row(column: QuadColumn, y: u32, step: u32) -> Row {
    let start = first_quad(wrapped_step(y, step, world.height));
    let west = lane_of(intents[start + column.west_x / 4u], column.west_x % 4u);
    let east = lane_of(intents[start + column.east_x / 4u], column.east_x % 4u);
    return row_of(column, west, intents[start + column.x / 4u], east);
}

// Resolves a thread's column of quads. Returns a mark for each contested position, whose claim it
// leaves at zero.
fn resolve_column(corner: vec2<u32>) -> u32 {
    let column = column_at(corner.x);
    var north = read_row(column, corner.y, 0u);
    var middle = read_row(column, corner.y, 1u);
    var contested = 0u;
    for (var y = corner.y; y < min(corner.y + TILE_ROWS, world.height); y++) {
        let at = vec2(corner.x, y);
        let south = read_row(column, y, 2u);
        let found = contenders(ring_of(north, middle, south));
        let several = ((found.x + 0x7eu * LANE_ONES) & TOP_BITS) >> 7u;
        atomicStore(&claims[quad_at(at)], found.y & ~(several * 255u));
        contested |= several << (y - corner.y);
        north = middle;
        middle = south;
    }
    return contested & (0xffffffffu >> (8u * (4u - column.lanes)));
}

// Works out a block's map levels once, since apply looks them up for every cell that interacts.
fn store_block_environment(corner: vec2<u32>) {
    let block = block_at(corner);
    let words = vec4(block.light, block.temperature, 0u, block.dose);
    let patches = words >= vec4(FIRST_PATCH);
    let environment = current_levels(select(words, vec4(0u), patches));
    atomicStore(&claims[block_environment_index(corner)], with_supply(environment, u32(any(patches))));
}

fn claim_word(index: u32) -> u32 {
    return atomicLoad(&claims[index]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    clear_queue(thread);
    open_tallies(thread);
    let tile = tile_of(group, 1u) * vec2(4u * THREADS, TILE_ROWS);
    if thread < 4u * THREADS / MAP_BLOCK && tile.x + MAP_BLOCK * thread < world.width {
        store_block_environment(tile + vec2(MAP_BLOCK * thread, 0u));
    }
    var marks = 0u;
    if tile.x + 4u * thread < world.width {
        marks = resolve_column(tile + vec2(4u * thread, 0u));
    }
    // Halos start and end at tiles, but for the one below the last row of the world.
    let own_rows = select(0u, min(world.own_bottom - tile.y, TILE_ROWS), is_own(tile.y));
    count(CONFLICTS, countOneBits(marks & select(~0u, ((1u << own_rows) - 1u) * LANE_ONES, IS_STRIP)));
    var work = enqueue(marks, thread);
    storageBarrier();
    workgroupBarrier();

    while has_work(work) {
        let entry = dequeue(&work);
        let at = tile + vec2(4u * entry.thread + entry.lane, entry.nth);
        atomicOr(&claims[quad_at(at)], contest(at) << (8u * entry.lane));
    }
    update_ground(tile, thread);
    close_tallies(group, thread);
}
