var<workgroup> partial: array<u32, THREADS>;

// A minimum or maximum is the largest of these keys. A NaN has the largest of all.
fn to_key(bits: u32) -> u32 {
    if IS_SUM {
        return bits;
    }
    let rising = select(select(bits, bits ^ SIGN, IS_SIGNED), ordered(bits), IS_FLOAT);
    return select(select(rising, ~rising, IS_MIN), ~0u, IS_FLOAT && is_nan(bits));
}

fn from_key(key: u32) -> u32 {
    if IS_SUM {
        return key;
    }
    let rising = select(key, ~key, IS_MIN);
    if IS_FLOAT {
        return select(~rising, rising & ~SIGN, rising >= SIGN);
    }
    return select(rising, rising ^ SIGN, IS_SIGNED);
}

fn combine(a: u32, b: u32) -> u32 {
    return select(max(a, b), add(a, b), IS_SUM);
}

fn run(group: u32, thread: u32) {
    var mine = 0u;
    for (var turn = 0u; turn < ITEMS_A_THREAD; turn++) { // unrolled
        let i = (group * ITEMS_A_THREAD + turn) * THREADS + thread;
        mine = combine(mine, select(0u, to_key(input[min(i, max(job.len, 1u) - 1u)]), i < job.len));
    }
    partial[thread] = mine;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            partial[thread] = combine(partial[thread], partial[thread + half]);
        }
    }
    if thread == 0u {
        output[job.at + group] = from_key(partial[0]);
    }
}
