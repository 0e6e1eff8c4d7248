// Runs a generated kernel at every position of a tile. A thread takes a column: one quad in each row.
//
// The generator defines the constants used here, and:
// - `tile_corner(group)`;
// - `begin_column(corner)` and `end_column()`;
// - `slide_windows(y, is_outside)`, which loads a row of each plane that is read from neighbours;
// - `load_quads(quad)` and `store_quads(quad)`, for the other planes and for the outputs;
// - `run_lanes(first)`, which calls `run_nth_lane` for each lane in order;
// - `run_lane(at, lane, exists)`, the program. It pushes each output onto the end of its quad.

var<private> own_column: QuadColumn;

// Selecting keeps the quad in registers, where indexing by a variable might not.
fn word_in_lane(quad: vec4<u32>, lane: u32) -> u32 {
    let pair = select(quad.xy, quad.zw, lane >= 2u);
    return select(pair.x, pair.y, (lane & 1u) != 0u);
}

fn run_nth_lane(first: vec2<u32>, lane: u32) {
    run_lane(first + vec2(lane, 0u), lane, !HAS_PADDING || lane < own_column.lanes);
}

fn run_column(corner: vec2<u32>) {
    own_column = column_at(corner.x);
    begin_column(corner);
    slide_windows(wrapped_step(corner.y, 0u, world.height), corner.y == 0u);
    slide_windows(corner.y, false);
    for (var y = corner.y; y < min(corner.y + TILE_ROWS, world.height); y++) {
        let first = vec2(corner.x, y);
        let south = select(y + 1u, 0u, y + 1u == world.height);
        slide_windows(south, south == 0u);
        load_quads(quad_at(first));
        run_lanes(first);
        store_quads(quad_at(first));
    }
    end_column();
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if COUNTS != 0u {
        clear_counts(thread);
        workgroupBarrier();
    }
    let corner = tile_corner(group) + vec2(4u * thread, 0u);
    if corner.x < world.width {
        run_column(corner);
    }
    if COUNTS != 0u {
        workgroupBarrier();
        close_counts(group, thread);
    }
}
