// Finds the areas of the world in which anything can change. A workgroup takes one.

var<storage, read> occupancy: array<u32>;
var<storage, read> ground: array<u32>;
var<storage, read> intents: array<u32>;
var<storage, read_write> activity: array<u32>;

var<workgroup> found: atomic<u32>;

fn activity_at(at: vec2<u32>) -> u32 {
    let index = index_at(at);
    // A cell that has just died leaves its intent, which only another pass over its tile clears.
    let cells = alive_of(occupancy[index]) | intents[index / 4u];
    let chemicals = (ground[index] & ~SEALED) | block_at(at).supply;
    return select(0u, HAS_CELLS, cells != 0u) | select(0u, HAS_CHEMICALS, chemicals != 0u);
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    if thread == 0u {
        atomicStore(&found, 0u);
    }
    workgroupBarrier();
    let top = group.xy * vec2(THREADS, AREA_ROWS) + vec2(thread, 0u);
    let bottom = select(0u, min(top.y + AREA_ROWS, world.height), top.x < world.width);
    var own = 0u;
    for (var y = top.y; y < bottom && (own & HAS_CELLS) == 0u; y++) {
        own |= activity_at(vec2(top.x, y));
    }
    atomicOr(&found, own);
    workgroupBarrier();
    if thread == 0u {
        activity[group.y * groups.x + group.x] = atomicLoad(&found);
    }
}
