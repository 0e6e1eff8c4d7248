// The sources are sorted by cell. The thread of a cell's first source adds all of that cell's.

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
    let time = clock[params.clock_slot];
    let cell = sources[first].cell;
    if first == 0u || sources[max(first, 1u) - 1u].cell != cell {
        for (var nth = first; nth < params.items && sources[min(nth, params.items - 1u)].cell == cell; nth++) {
            state[params.next + cell] += sample_of(sources[nth], time);
        }
    }
    if first == 0u {
        clock[1u - params.clock_slot] = time + 1u;
    }
}
