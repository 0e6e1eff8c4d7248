// Sums `term` over the bodies from `job.first` to `job.end`, and hands the sum to `finish`.

var<workgroup> tile: array<vec4f, THREADS>;

fn run(group: u32, thread: u32) {
    let me = group * THREADS + thread;
    let here = vector(bodies[min(me, job.count - 1u)].position);
    var sum = Sum();
    for (var first = job.first; first < job.end; first += THREADS) {
        let mine = min(first + thread, job.end - 1u);
        tile[thread] = vec4(vector(bodies[mine].position), bodies[mine].mass);
        workgroupBarrier();
        // Starting afresh for each tile keeps the rounding small.
        var partial = Sum();
        for (var k = 0u; k < min(THREADS, job.end - first); k++) {
            let other = tile[k];
            let offset = other.xyz - here;
            let squared = dot(offset, offset) + job.softening_squared;
            let nearness = select(inverseSqrt(squared), 0.0, bitcast<u32>(squared) == 0u);
            partial += term(offset, other.w, nearness, first + k == me);
        }
        sum += partial;
        workgroupBarrier();
    }
    if me < job.count {
        finish(me, sum);
    }
}
