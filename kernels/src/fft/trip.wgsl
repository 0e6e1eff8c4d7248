// One trip through memory of a long transform, which is Stockham's again with whole blocks as its
// butterflies. A line is the BLOCK points that one such butterfly takes, `job.span` apart.

struct Source {
    first: u32,
    // Where the line stands in the transforms of length `job.done` that are finished.
    bin: u32,
}

// Lines past the end repeat the last, and are never stored.
fn source(line: u32) -> Source {
    let nth = min(line, job.lines - 1u);
    if !READS_ACROSS {
        return Source(nth * BLOCK, 0u);
    }
    let within = nth % job.span;
    return Source((nth - within) * BLOCK + within, within / job.stride % job.done);
}

// The inverse is the forward transform between two conjugations.
fn load(line: Source, point: u32) -> vec2f {
    let value = input[line.first + point * select(1u, job.span, READS_ACROSS)] * vec2(1.0, job.sign);
    if IS_FIRST {
        return value;
    }
    return product(value, root(line.bin * point));
}

fn store(line: u32, point: u32, value: vec2f) {
    let apart = select(1u, job.done * job.stride, WRITES_ACROSS);
    output[(line - line % apart) * BLOCK + line % apart + point * apart] = value * vec2(job.scale, job.scale * job.sign);
}
