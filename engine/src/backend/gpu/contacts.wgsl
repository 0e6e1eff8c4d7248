// Runs the kernel of each contact that won both of its positions.
//
// Few positions have one, so a workgroup queues them. The planes are arrays of single words, since
// two threads that wrote lanes of one vector would race.
//
// The generator defines `tile_corner(group)`, `claim_at(at)`, and `run_contact(nth, at, direction)`.

// A thread takes four columns of the tile, a workgroup's width apart.
fn position_in_tile(corner: vec2<u32>, entry: QueueEntry) -> vec2<u32> {
    return corner + vec2(entry.lane * THREADS + entry.thread, entry.nth);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    clear_queue(thread);
    clear_counts(thread);
    workgroupBarrier();

    let corner = tile_corner(group);
    let last = vec2(world.width, world.height) - 1u;
    var marks = 0u;
    for (var row = 0u; row < TILE_ROWS; row++) {
        for (var lane = 0u; lane < 4u; lane++) {
            // With no branch around them, the loads are all in flight at once.
            let at = position_in_tile(corner, QueueEntry(thread, row, lane));
            let has_won = claim_is_own_of(claim_at(min(at, last))) & u32(all(at <= last));
            marks |= has_won << (8u * lane + row);
        }
    }
    var work = enqueue(marks, thread);
    workgroupBarrier();

    while has_work(work) {
        let at = position_in_tile(corner, dequeue(&work));
        let claim = claim_at(at);
        let direction = claim_direction_of(claim);
        let answer = claim_at(neighbour(at, direction));
        if claim_is_neighbours_of(answer) != 0u && claim_direction_of(answer) == opposite(direction) {
            run_contact(claim_contact_of(claim), at, direction);
        }
    }
    workgroupBarrier();
    close_counts(group, thread);
}
