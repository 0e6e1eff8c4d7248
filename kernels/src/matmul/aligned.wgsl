// As in `tiled.wgsl`, the threads multiply a slice of A by a slice of B while they prefetch the next
// pair. A thread's share of a slice is a quad of lines at a run of values of k.
//
// This form is the fastest of some hundreds on an H100, and equivalent ones can be 25% slower.

var<workgroup> a_slices: array<vec4f, 2u * DEPTH * A_QUADS>;
var<workgroup> b_slices: array<vec4f, 2u * DEPTH * B_QUADS>;
var<private> sums: array<array<vec4f, X_BLOCKS>, ROWS>;

// A thread's share of each slice of one matrix.
struct Share {
    // Where it starts in the matrix, the distance between its loads, and from slice to slice.
    at: u32,
    pitch: u32,
    step: u32,
    // Where it starts in a slice.
    slot: u32,
}

// Eight adjacent threads take adjacent quads, which lie in different banks. Quads past the edge
// repeat the last one, and their sums are never stored.
fn share(thread: u32, matrix: u32, first_quad: u32, first: u32, lines: u32, quads: u32, run: u32, along_k: bool) -> Share {
    let runs = DEPTH / run;
    let place = select(vec2(thread % quads, thread / quads), vec2(thread / (8u * runs) * 8u + thread % 8u, thread / 8u % runs), along_k);
    let quad = min(first_quad + place.x, lines / 4u - 1u);
    let slot = place.y * run * quads + place.x;
    if along_k {
        let pitch = params.k / run;
        return Share((matrix * lines + 4u * quad) * pitch + first / run + place.y, pitch, runs, slot);
    }
    let pitch = lines / 4u;
    return Share((matrix * params.k + first + place.y * run) * pitch + quad, pitch, DEPTH * pitch, slot);
}

struct Fetched {
    a: array<vec4f, A_RUN>,
    b: array<vec4f, B_RUN>,
}

fn store_fetched(slice: u32, slots: vec2u, fetched: Fetched) {
    for (var k = 0u; k < A_RUN; k++) { // unrolled
        a_slices[(slice * DEPTH + k) * A_QUADS + slots.x] = fetched.a[k];
    }
    for (var k = 0u; k < B_RUN; k++) { // unrolled
        b_slices[(slice * DEPTH + k) * B_QUADS + slots.y] = fetched.b[k];
    }
}

// A thread's row and column in the square. Each warp covers 8×4 of it in Z-order.
fn thread_position(thread: u32) -> vec2u {
    let warp = vec2(thread / 32u / 4u, thread / 32u % 4u);
    return warp * vec2(8u, 4u) + vec2(((thread >> 1u) & 6u) | (thread & 1u), ((thread >> 3u) & 2u) | ((thread >> 1u) & 1u));
}

// Goes to and fro along the longer side, so that each product shares an operand with the last.
fn accumulate(row_of_slices: u32, position: vec2u) {
    var rows: array<vec4f, Y_BLOCKS>;
    var columns: array<vec4f, X_BLOCKS>;
    for (var y = 0u; y < Y_BLOCKS; y++) { // unrolled
        rows[y] = a_slices[row_of_slices * A_QUADS + position.x + y * SIDE];
    }
    for (var x = 0u; x < X_BLOCKS; x++) { // unrolled
        columns[x] = b_slices[row_of_slices * B_QUADS + position.y + x * SIDE];
    }
    const IS_TALL = Y_BLOCKS > X_BLOCKS;
    for (var line = 0u; line < SHORT_SIDE; line++) { // unrolled
        for (var nth = 0u; nth < LONG_SIDE; nth++) { // unrolled
            const along = select(nth, LONG_SIDE - 1u - nth, (line % 2u == 0u) == IS_TALL);
            const y = select(line, along, IS_TALL);
            const x = select(along, line, IS_TALL);
            sums[y][x / 4u][x % 4u] += rows[y / 4u][y % 4u] * columns[x / 4u][x % 4u];
        }
    }
}

fn run(group: u32, thread: u32) {
    let sides = vec2(A_QUADS, B_QUADS);
    let tiles = (vec2(params.m, params.n) / 4u + sides - 1u) / sides;
    // The last tiles stop at `cut`, and a further workgroup for each does the rest.
    let is_rest = group >= params.tiles;
    let nth = group - select(0u, params.cut_tiles, is_rest);
    let start = select(params.first, params.cut, is_rest);
    let end = select(params.end, params.cut, !is_rest && group + params.cut_tiles >= params.tiles);
    let tile = vec3(vec2(nth / tiles.y, nth) % tiles * sides, nth / (tiles.x * tiles.y));
    let position = thread_position(thread);
    var a_share = share(thread, tile.z, tile.x, start, params.m, A_QUADS, A_RUN, A_ALONG_K);
    var b_share = share(thread, tile.z, tile.y, start, params.n, B_QUADS, B_RUN, B_ALONG_K);
    let slots = vec2(a_share.slot, b_share.slot);

    store_fetched(0u, slots, Fetched(load_a(a_share), load_b(b_share)));
    var slice = 0u;
    for (var first = start; first < end; first += DEPTH) {
        workgroupBarrier();
        // The last round fetches its own slices again.
        let has_more = first + DEPTH < end;
        a_share.at += select(0u, a_share.step, has_more);
        b_share.at += select(0u, b_share.step, has_more);
        let fetched = Fetched(load_a(a_share), load_b(b_share));
        for (var k = 0u; k < DEPTH; k++) { // unrolled
            accumulate(slice * DEPTH + k, position);
            if k == DEPTH - 4u {
                store_fetched(slice ^ 1u, slots, fetched);
            }
        }
        slice ^= 1u;
    }

    let beta = select(1.0, params.beta, params.first == 0u);
    for (var y = 0u; y < ROWS; y++) { // unrolled
        for (var x = 0u; x < X_BLOCKS; x++) { // unrolled
            let row = 4u * (tile.x + position.x + y / 4u * SIDE) + y % 4u;
            let quad = tile.y + position.y + x * SIDE;
            if row < params.m && quad < params.n / 4u {
                let at = (tile.z * params.m + row) * (params.n / 4u) + quad;
                var value = params.alpha * sums[y][x];
                if is_rest {
                    rests[at - params.first_rest] = value;
                } else {
                    if beta != 0.0 {
                        value += beta * c[at];
                    }
                    c[at] = value;
                }
            }
        }
    }
}
