// Sums `term` over the bodies from `job.first` to `job.end`, and hands the sum to `finish`.

const SOURCES_A_TURN = 8u;
alias Sums = array<Sum, BODIES_A_THREAD>;
var<workgroup> tile: array<vec4f, THREADS>;
var<private> here: array<vec3f, BODIES_A_THREAD>;

// Starting afresh for each tile keeps the rounding small. Only with no softening `may_touch`.
fn sum_tile(first: u32, me: u32, may_touch: bool) -> Sums {
    var sums = Sums();
    for (var start = 0u; start < min(THREADS, job.end - first); start += SOURCES_A_TURN) {
        for (var k = 0u; k < SOURCES_A_TURN; k++) { // unrolled
            let other = tile[start + k];
            for (var nth = 0u; nth < BODIES_A_THREAD; nth++) { // unrolled
                let offset = other.xyz - here[nth];
                let squared = job.softening_squared + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
                let nearness = select(inverseSqrt(squared), 0.0, may_touch && bitcast<u32>(squared) == 0u);
                sums[nth] += term(offset, other.w, nearness, first + start + k == me + nth * THREADS);
            }
        }
    }
    return sums;
}

fn run(group: u32, thread: u32) {
    let me = group * BODIES_A_THREAD * THREADS + thread;
    for (var nth = 0u; nth < BODIES_A_THREAD; nth++) { // unrolled
        here[nth] = vector(bodies[min(me + nth * THREADS, job.count - 1u)].position);
    }
    var sums = Sums();
    for (var first = job.first; first < job.end; first += THREADS) {
        // Past the end, the last body stands in without its mass.
        let mine = min(first + thread, job.end - 1u);
        tile[thread] = vec4(vector(bodies[mine].position), select(0.0, bodies[mine].mass, first + thread == mine));
        workgroupBarrier();
        // Two copies of the loop, since the guard would be a seventh of its work.
        var found: Sums;
        if job.softening_squared > 0.0 {
            found = sum_tile(first, me, false);
        } else {
            found = sum_tile(first, me, true);
        }
        for (var nth = 0u; nth < BODIES_A_THREAD; nth++) { // unrolled
            sums[nth] += found[nth];
        }
        workgroupBarrier();
    }
    for (var nth = 0u; nth < BODIES_A_THREAD; nth++) { // unrolled
        if me + nth * THREADS < job.count {
            finish(me + nth * THREADS, sums[nth]);
        }
    }
}
