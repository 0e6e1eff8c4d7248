// The threads form a 16×16 square. In each round they multiply a slice of A by a slice of B, each
// DEPTH long in k, while they prefetch the next pair. Each thread loads one quad of each slice:
// four rows of A, or four columns of B, at one k.
//
// Equivalent forms of the main loop can be 10% slower on an H100, so measure any change.

const QUADS = 16u * BLOCKS;
// The slices are double-buffered. Padding puts quads that are adjacent in k in different banks.
var<workgroup> a_slices: array<vec4f, 2u * DEPTH * (QUADS + PADDING)>;
var<workgroup> b_slices: array<vec4f, 2u * DEPTH * (QUADS + PADDING)>;
var<private> a_prefetched: vec4f;
var<private> b_prefetched: vec4f;
var<private> sums: array<array<mat4x4f, BLOCKS>, BLOCKS>;

// The quad of a slice that a thread loads, as (quad, k). Adjacent threads read adjacent memory.
fn quad_to_load(thread: u32, along_k: bool) -> vec2u {
    return select(vec2(thread % QUADS, thread / QUADS), vec2(thread / DEPTH, thread % DEPTH), along_k);
}

fn slot(slice: u32, at: vec2u) -> u32 {
    return (slice * DEPTH + at.y) * (QUADS + PADDING) + at.x;
}

// Lines past the edge repeat the last one, and their sums are never stored.
fn quad_indices(line: u32, lines: u32, k: u32, along_k: bool) -> vec4u {
    let quad = min(line + vec4(0u, 1u, 2u, 3u), vec4(lines - 1u));
    return select(quad + k * lines, quad * params.k + k, along_k);
}

// `tile` is the first row, the first column, and the matrix of the batch.
fn fetch(tile: vec3u, thread: u32, k: u32) {
    let a_quad = quad_to_load(thread, A_ALONG_K);
    let a_indices = tile.z * params.m * params.k + quad_indices(tile.x + 4u * a_quad.x, params.m, k + a_quad.y, A_ALONG_K);
    a_prefetched = vec4f();
    if k + a_quad.y < params.end {
        a_prefetched = quad_of_a(a_indices);
    }
    let b_quad = quad_to_load(thread, B_ALONG_K);
    let b_indices = tile.z * params.n * params.k + quad_indices(tile.y + 4u * b_quad.x, params.n, k + b_quad.y, B_ALONG_K);
    b_prefetched = vec4f();
    if k + b_quad.y < params.end {
        b_prefetched = quad_of_b(b_indices);
    }
}

fn store_prefetched(slice: u32, thread: u32) {
    a_slices[slot(slice, quad_to_load(thread, A_ALONG_K))] = a_prefetched;
    b_slices[slot(slice, quad_to_load(thread, B_ALONG_K))] = b_prefetched;
}

// A thread's row and column in the square. Each warp covers 4×8 of it in Z-order, so a thread
// shares its row with one neighbour and its column with another, and each such pair makes a single
// read.
fn thread_position(thread: u32) -> vec2u {
    let warp = vec2(thread / 32u / 2u, thread / 32u % 2u);
    return warp * vec2(4u, 8u) + vec2(((thread >> 3u) & 2u) | ((thread >> 1u) & 1u), ((thread >> 1u) & 6u) | (thread & 1u));
}

fn accumulate(slice: u32, position: vec2u) {
    for (var k = 0u; k < DEPTH; k++) { // unrolled
        var columns: array<vec4f, BLOCKS>;
        for (var x = 0u; x < BLOCKS; x++) { // unrolled
            columns[x] = b_slices[slot(slice, vec2(position.y, k)) + x * 16u];
        }
        for (var y = 0u; y < BLOCKS; y++) { // unrolled
            let rows = a_slices[slot(slice, vec2(position.x, k)) + y * 16u];
            for (var row = 0u; row < 4u; row++) { // unrolled
                for (var x = 0u; x < BLOCKS; x++) { // unrolled
                    sums[y][x][row] += rows[row] * columns[x];
                }
            }
        }
    }
}

fn store(matrix: u32, row: u32, column: u32, quad: vec4f) {
    for (var x = 0u; x < 4u; x++) { // unrolled
        if row < params.m && column + x < params.n {
            write_output((matrix * params.m + row) * params.n + column + x, quad[x]);
        }
    }
}

fn run(group: u32, thread: u32) {
    let sides = 4u * vec2(QUADS);
    let tiles = (vec2(params.m, params.n) + sides - 1u) / sides;
    let tile = vec3(vec2(group / tiles.y, group) % tiles * sides, group / (tiles.x * tiles.y));
    let position = thread_position(thread);

    fetch(tile, thread, params.first);
    var slice = 0u;
    store_prefetched(slice, thread);
    for (var k = params.first; k < params.end; k += DEPTH) {
        workgroupBarrier();
        fetch(tile, thread, k + DEPTH);
        accumulate(slice, position);
        slice ^= 1u;
        store_prefetched(slice, thread);
    }

    for (var y = 0u; y < BLOCKS; y++) { // unrolled
        for (var x = 0u; x < BLOCKS; x++) { // unrolled
            let corner = tile.xy + 4u * (position + vec2(y * 16u, x * 16u));
            for (var row = 0u; row < 4u; row++) { // unrolled
                store(tile.z, corner.x + row, corner.y, sums[y][x][row]);
            }
        }
    }
}
