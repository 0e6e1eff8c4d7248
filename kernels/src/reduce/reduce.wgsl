// Reduces one block to one value.

var<workgroup> partial: array<u32, THREADS>;

// Maps values to keys so that the minimum or maximum has the largest key. A NaN has the largest of
// all.
fn to_key(bits: u32) -> u32 {
    if IS_SUM {
        return bits;
    }
    let ascending = select(select(bits, bits ^ SIGN, IS_SIGNED), sort_key(bits), IS_FLOAT);
    return select(select(ascending, ~ascending, IS_MIN), ~0u, IS_FLOAT && is_nan(bits));
}

fn from_key(key: u32) -> u32 {
    if IS_SUM {
        return key;
    }
    let ascending = select(key, ~key, IS_MIN);
    if IS_FLOAT {
        return select(~ascending, ascending & ~SIGN, ascending >= SIGN);
    }
    return select(ascending, ascending ^ SIGN, IS_SIGNED);
}

fn combine(a: u32, b: u32) -> u32 {
    return select(max(a, b), add(a, b), IS_SUM);
}

fn run(group: u32, thread: u32) {
    var own = 0u;
    for (var iteration = 0u; iteration < ITEMS_PER_THREAD; iteration++) { // unrolled
        let i = (group * ITEMS_PER_THREAD + iteration) * THREADS + thread;
        own = combine(own, select(0u, to_key(input[min(i, max(params.len, 1u) - 1u)]), i < params.len));
    }
    partial[thread] = own;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            partial[thread] = combine(partial[thread], partial[thread + half]);
        }
    }
    if thread == 0u {
        output[params.at + group] = from_key(partial[0]);
    }
}
