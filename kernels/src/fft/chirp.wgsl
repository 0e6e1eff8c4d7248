// Where point k of a line of this share of the batch is, in the input or the output.
fn place(line: u32, k: u32) -> u32 {
    let within = (job.first + line) % job.stride;
    return (job.first + line - within) * job.len + within + k * job.stride;
}

// Shifts the spectrum by half a bin, onto the odd frequencies.
fn twist(k: u32) -> vec2f {
    return root(k * job.is_odd);
}
