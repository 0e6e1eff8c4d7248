// All threads stream the block's products in. Then each row gets a team to add them, as large as
// the number of rows allows.

var<workgroup> products: array<f32, BLOCK>;

fn run(group: u32, thread: u32) {
    let first_sum = blocks[group][0];
    let count = blocks[group][1] - first_sum;
    let first = blocks[group][2];
    let len = blocks[group][3] - first;
    for (var i = thread; i < len; i += THREADS) {
        products[i] = values[first + i] * x[columns[first + i]];
    }
    workgroupBarrier();

    let team = 1u << firstLeadingBit(max(THREADS / count, 1u));
    for (var done = 0u; done < count; done += THREADS) {
        let nth = done + thread / team;
        var mine = 0.0;
        if nth < count {
            var span = vec2(0u, len);
            if !ARE_PIECES {
                span = vec2(offsets[first_sum + nth], offsets[first_sum + nth + 1u]) - first;
            }
            for (var i = span.x + thread % team; i < span.y; i += team) {
                mine += products[i];
            }
        }
        let sum = fold(thread, team, mine);
        if nth < count && thread % team == 0u {
            sums[first_sum + nth] = sum;
        }
    }
}
