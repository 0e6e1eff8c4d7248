// The sources are sorted by cell, and the first on a cell adds for all of them.

struct Source {
    cell: u32,
    first_sample: u32,
    len: u32,
    repeats: u32,
}

fn sample_of(source: Source, time: u32) -> f32 {
    return select(0.0, samples[source.first_sample + time % source.len], source.repeats != 0u || time < source.len);
}

// The clock has two words, so that one can be set for the next step while the other is read.
fn each(first: u32) {
    let time = clock[job.hand];
    let cell = sources[first].cell;
    if first == 0u || sources[max(first, 1u) - 1u].cell != cell {
        for (var nth = first; nth < job.items && sources[min(nth, job.items - 1u)].cell == cell; nth++) {
            state[job.next + cell] += sample_of(sources[nth], time);
        }
    }
    if first == 0u {
        clock[1u - job.hand] = time + 1u;
    }
}
