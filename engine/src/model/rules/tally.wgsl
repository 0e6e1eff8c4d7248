// Tallies: counters of events and of energy. Rules add to them, and never read them.
//
// A workgroup sums in its own memory, and then each thread adds one tally to the 64-bit totals.

var<storage, read_write> counters: array<atomic<u32>>;

var<workgroup> tallies: array<atomic<u32>, TALLIES>;

const_assert TALLIES <= THREADS;

// Every thread calls this before its first `count`.
fn open_tallies(thread: u32) {
    atomicStore(&tallies[thread % TALLIES], 0u);
    workgroupBarrier();
}

fn count(tally: u32, amount: u32) {
    atomicAdd(&tallies[tally], amount);
}

// Every thread calls this after its last `count`.
fn close_tallies(group: vec3<u32>, thread: u32) {
    workgroupBarrier();
    let amount = atomicLoad(&tallies[thread % TALLIES]);
    if amount != 0u && thread < TALLIES {
        add_to_total(total_of(group, thread), amount);
    }
}

// The index of the low word of a standard tally, in the copy that a workgroup adds to. A world
// uses the last copies, so that the host reads them and the counters that follow at once.
fn total_of(group: vec3<u32>, tally: u32) -> u32 {
    return TALLY_COUNTERS + 2u * ((STRIPES - 1u - stripe_of(group)) * TALLIES + tally);
}

fn stripe_of(group: vec3<u32>) -> u32 {
    return (group.x + group.y) & (world.stripes - 1u);
}

fn add_to_total(low: u32, amount: u32) {
    // Whichever addition wraps the low word carries, so the total is the same in any order.
    if atomicAdd(&counters[low], amount) > ~amount {
        atomicAdd(&counters[low + 1u], 1u);
    }
}
