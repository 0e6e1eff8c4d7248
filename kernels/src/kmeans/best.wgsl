// An entry is a rank and an index. Rank 0 is no entry, and the first of equals wins.

var<workgroup> entries: array<vec2u, THREADS>;

fn better(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y));
}

fn best_of_all(thread: u32, mine: vec2u) -> vec2u {
    workgroupBarrier();
    entries[thread] = mine;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            entries[thread] = better(entries[thread], entries[thread + half]);
        }
    }
    workgroupBarrier();
    return entries[0];
}
