// The threads are a 16×16 square. Each round they bring in a slice of A and of B, DEPTH deep, as
// one vector each: four rows of A, or four columns of B, at one k.

const SIDE = 64u * QUADS;
const DEPTH = 16u / QUADS;
var<workgroup> a_tile: array<vec4f, THREADS>;
var<workgroup> b_tile: array<vec4f, THREADS>;

fn add_outer(sums: mat4x4f, rows: vec4f, columns: vec4f) -> mat4x4f {
    return mat4x4(
        sums[0] + rows.x * columns,
        sums[1] + rows.y * columns,
        sums[2] + rows.z * columns,
        sums[3] + rows.w * columns,
    );
}

// Which vector of a slice a thread brings, as (across, deep), so that neighbours read neighbours.
fn share(thread: u32, along_k: bool) -> vec2u {
    return select(vec2(thread % (SIDE / 4u), thread / (SIDE / 4u)), vec2(thread / DEPTH, thread % DEPTH), along_k);
}

// Lines past the edge repeat the last one, and their sums are never stored.
fn places(line: u32, lines: u32, k: u32, along_k: bool) -> vec4u {
    let four = min(line + vec4(0u, 1u, 2u, 3u), vec4(lines - 1u));
    return select(four + k * lines, four * job.k + k, along_k);
}

fn store(start: u32, row: u32, column: u32, block: mat4x4f) {
    var sums = block;
    for (var y = 0u; y < 4u && row + y < job.m; y++) {
        for (var x = 0u; x < 4u && column + x < job.n; x++) {
            weigh_in(start + (row + y) * job.n + column + x, sums[y][x]);
        }
    }
}

fn run(group: u32, thread: u32) {
    let across = (job.n + SIDE - 1u) / SIDE;
    let down = (job.m + SIDE - 1u) / SIDE;
    let nth = group / (across * down);
    let row = group / across % down * SIDE;
    let column = group % across * SIDE;
    let of_a = share(thread, A_ALONG_K);
    let of_b = share(thread, B_ALONG_K);

    for (var k = job.first; k < job.end; k += DEPTH) {
        var rows = vec4f();
        if k + of_a.y < job.end {
            let at = nth * job.m * job.k + places(row + 4u * of_a.x, job.m, k + of_a.y, A_ALONG_K);
            rows = vec4(a[at.x], a[at.y], a[at.z], a[at.w]);
        }
        var columns = vec4f();
        if k + of_b.y < job.end {
            let at = nth * job.n * job.k + places(column + 4u * of_b.x, job.n, k + of_b.y, B_ALONG_K);
            columns = vec4(b[at.x], b[at.y], b[at.z], b[at.w]);
        }
        workgroupBarrier();
        a_tile[of_a.y * (SIDE / 4u) + of_a.x] = rows;
        b_tile[of_b.y * (SIDE / 4u) + of_b.x] = columns;
        workgroupBarrier();
        accumulate(thread / 16u, thread % 16u);
    }
    store_all(nth * job.m * job.n, row + 4u * (thread / 16u), column + 4u * (thread % 16u));
}
