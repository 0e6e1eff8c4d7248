// Finds the best entry in a workgroup. An entry is (score, index), and a score of 0 means none. Of
// equal scores, the lowest index wins.

var<workgroup> entries: array<vec2u, THREADS>;

fn better(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y));
}

fn workgroup_best(thread: u32, own: vec2u) -> vec2u {
    workgroupBarrier();
    entries[thread] = own;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            entries[thread] = better(entries[thread], entries[thread + half]);
        }
    }
    workgroupBarrier();
    return entries[0];
}
