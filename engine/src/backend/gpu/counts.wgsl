// What a generated kernel counts and lists.
//
// The generator defines `COUNTS`, and for each count its tally and its shift in `COUNT_TARGETS`.

var<workgroup> group_counts: array<atomic<u32>, max(COUNTS, 1u)>;

// A barrier must follow.
fn clear_counts(thread: u32) {
    for (var nth = thread; nth < COUNTS; nth += THREADS) {
        atomicStore(&group_counts[nth], 0u);
    }
}

fn add_count(nth: u32, amount: u32) {
    if amount != 0u {
        atomicAdd(&group_counts[nth], amount);
    }
}

// A barrier must come before.
fn close_counts(group: vec3<u32>, thread: u32) {
    for (var nth = thread; nth < COUNTS; nth += THREADS) {
        let amount = atomicLoad(&group_counts[nth]);
        if amount != 0u {
            let tally = COUNT_TARGETS[nth].x;
            let shift = COUNT_TARGETS[nth].y;
            let declared = 2u * ((stripe_of(group) % DECLARED_STRIPES) * DECLARED_TALLIES + tally - TALLIES);
            let low = select(declared, total_of(group, tally), tally < TALLIES);
            add_to_total(low, amount << shift);
            if shift != 0u {
                atomicAdd(&counters[low + 1u], amount >> (32u - shift));
            }
        }
    }
}
