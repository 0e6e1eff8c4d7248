// Sums `term` over the bodies from `params.first` to `params.end`, and hands the sum to `finish`.

const SOURCES_PER_ITERATION = 8u;
alias Sums = array<Sum, BODIES_PER_THREAD>;
var<workgroup> tile: array<vec4f, THREADS>;
var<private> positions: array<vec3f, BODIES_PER_THREAD>;

// A partial sum for each tile keeps the rounding error small. `may_coincide` guards against a
// distance of zero, which is possible only without softening.
fn sum_tile(first: u32, body: u32, may_coincide: bool) -> Sums {
    var sums = Sums();
    for (var start = 0u; start < min(THREADS, params.end - first); start += SOURCES_PER_ITERATION) {
        for (var k = 0u; k < SOURCES_PER_ITERATION; k++) { // unrolled
            let other = tile[start + k];
            for (var nth = 0u; nth < BODIES_PER_THREAD; nth++) { // unrolled
                let offset = other.xyz - positions[nth];
                let squared = params.softening_squared + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
                let inverse_distance = select(inverseSqrt(squared), 0.0, may_coincide && bitcast<u32>(squared) == 0u);
                sums[nth] += term(offset, other.w, inverse_distance, first + start + k == body + nth * THREADS);
            }
        }
    }
    return sums;
}

fn run(group: u32, thread: u32) {
    let body = group * BODIES_PER_THREAD * THREADS + thread;
    for (var nth = 0u; nth < BODIES_PER_THREAD; nth++) { // unrolled
        positions[nth] = to_vector(bodies[min(body + nth * THREADS, params.count - 1u)].position);
    }
    var sums = Sums();
    for (var first = params.first; first < params.end; first += THREADS) {
        // Entries past the end repeat the last body, with zero mass.
        let source = min(first + thread, params.end - 1u);
        tile[thread] = vec4(to_vector(bodies[source].position), select(0.0, bodies[source].mass, first + thread == source));
        workgroupBarrier();
        // Two copies of the loop, since the guard would be a seventh of its work.
        var tile_sums: Sums;
        if params.softening_squared > 0.0 {
            tile_sums = sum_tile(first, body, false);
        } else {
            tile_sums = sum_tile(first, body, true);
        }
        for (var nth = 0u; nth < BODIES_PER_THREAD; nth++) { // unrolled
            sums[nth] += tile_sums[nth];
        }
        workgroupBarrier();
    }
    for (var nth = 0u; nth < BODIES_PER_THREAD; nth++) { // unrolled
        if body + nth * THREADS < params.count {
            finish(body + nth * THREADS, sums[nth]);
        }
    }
}
