// One workgroup. The sources are sorted by cell, and the first on a cell adds for all of them.

struct Source {
    cell: u32,
    first_sample: u32,
    len: u32,
    repeats: u32,
}

fn sample_of(source: Source, time: u32) -> f32 {
    return select(0.0, samples[source.first_sample + time % source.len], source.repeats != 0u || time < source.len);
}

fn run(group: u32, thread: u32) {
    let time = clock[0];
    for (var first = thread; first < job.count; first += THREADS) {
        let cell = sources[first].cell;
        if first == 0u || sources[max(first, 1u) - 1u].cell != cell {
            for (var nth = first; nth < job.count && sources[min(nth, job.count - 1u)].cell == cell; nth++) {
                state[job.next + cell] += sample_of(sources[nth], time);
            }
        }
    }
    storageBarrier();
    if thread == 0u {
        clock[0] = time + 1u;
    }
}
