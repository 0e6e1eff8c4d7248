// The threads are a 16×16 square. Each round they multiply a slice of A by one of B, DEPTH deep, while
// the next two are on their way. A thread brings a quad of each: four rows of A, or four columns of B,
// at one k.
//
// Rewordings of the loop that change no result can cost an H100 a tenth of its speed: measure them.

const QUADS = 16u * BLOCKS;
// A gap puts a quad's neighbours in k in different banks.
var<workgroup> a_slices: array<vec4f, 2u * DEPTH * (QUADS + GAP)>;
var<workgroup> b_slices: array<vec4f, 2u * DEPTH * (QUADS + GAP)>;
var<private> a_coming: vec4f;
var<private> b_coming: vec4f;
var<private> sums: array<array<mat4x4f, BLOCKS>, BLOCKS>;

// Which quad of a slice a thread brings, as (quad, k), so that neighbours read neighbours.
fn share(thread: u32, along_k: bool) -> vec2u {
    return select(vec2(thread % QUADS, thread / QUADS), vec2(thread / DEPTH, thread % DEPTH), along_k);
}

fn slot(slice: u32, at: vec2u) -> u32 {
    return (slice * DEPTH + at.y) * (QUADS + GAP) + at.x;
}

// Lines past the edge repeat the last one, and their sums are never stored.
fn places(line: u32, lines: u32, k: u32, along_k: bool) -> vec4u {
    let four = min(line + vec4(0u, 1u, 2u, 3u), vec4(lines - 1u));
    return select(four + k * lines, four * job.k + k, along_k);
}

// `tile` is the first row, the first column, and the matrix of the batch.
fn fetch(tile: vec3u, thread: u32, k: u32) {
    let of_a = share(thread, A_ALONG_K);
    let in_a = tile.z * job.m * job.k + places(tile.x + 4u * of_a.x, job.m, k + of_a.y, A_ALONG_K);
    a_coming = vec4f();
    if k + of_a.y < job.end {
        a_coming = quad_of_a(in_a);
    }
    let of_b = share(thread, B_ALONG_K);
    let in_b = tile.z * job.n * job.k + places(tile.y + 4u * of_b.x, job.n, k + of_b.y, B_ALONG_K);
    b_coming = vec4f();
    if k + of_b.y < job.end {
        b_coming = quad_of_b(in_b);
    }
}

fn deliver(slice: u32, thread: u32) {
    a_slices[slot(slice, share(thread, A_ALONG_K))] = a_coming;
    b_slices[slot(slice, share(thread, B_ALONG_K))] = b_coming;
}

// A thread's row and column in the square. Each 32 zigzag over 4×8 of it, so that a thread shares its
// row with one neighbour and its column with another, and the pairs read as one.
fn seat(thread: u32) -> vec2u {
    let warp = vec2(thread / 32u / 2u, thread / 32u % 2u);
    return warp * vec2(4u, 8u) + vec2(((thread >> 3u) & 2u) | ((thread >> 1u) & 1u), ((thread >> 1u) & 6u) | (thread & 1u));
}

fn accumulate(slice: u32, mine: vec2u) {
    for (var k = 0u; k < DEPTH; k++) { // unrolled
        var columns: array<vec4f, BLOCKS>;
        for (var x = 0u; x < BLOCKS; x++) { // unrolled
            columns[x] = b_slices[slot(slice, vec2(mine.y, k)) + x * 16u];
        }
        for (var y = 0u; y < BLOCKS; y++) { // unrolled
            let rows = a_slices[slot(slice, vec2(mine.x, k)) + y * 16u];
            for (var row = 0u; row < 4u; row++) { // unrolled
                for (var x = 0u; x < BLOCKS; x++) { // unrolled
                    sums[y][x][row] += rows[row] * columns[x];
                }
            }
        }
    }
}

fn store(matrix: u32, row: u32, column: u32, four: vec4f) {
    for (var x = 0u; x < 4u; x++) { // unrolled
        if row < job.m && column + x < job.n {
            weigh_in((matrix * job.m + row) * job.n + column + x, four[x]);
        }
    }
}

fn run(group: u32, thread: u32) {
    let sides = 4u * vec2(QUADS);
    let tiles = (vec2(job.m, job.n) + sides - 1u) / sides;
    let tile = vec3(vec2(group / tiles.y, group) % tiles * sides, group / (tiles.x * tiles.y));
    let mine = seat(thread);

    fetch(tile, thread, job.first);
    var slice = 0u;
    deliver(slice, thread);
    for (var k = job.first; k < job.end; k += DEPTH) {
        workgroupBarrier();
        fetch(tile, thread, k + DEPTH);
        accumulate(slice, mine);
        slice ^= 1u;
        deliver(slice, thread);
    }

    for (var y = 0u; y < BLOCKS; y++) { // unrolled
        for (var x = 0u; x < BLOCKS; x++) { // unrolled
            let corner = tile.xy + 4u * (mine + vec2(y * 16u, x * 16u));
            for (var row = 0u; row < 4u; row++) { // unrolled
                store(tile.z, corner.x + row, corner.y, sums[y][x][row]);
            }
        }
    }
}
