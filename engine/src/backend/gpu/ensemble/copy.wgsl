// Copies many stretches of words in one dispatch, a workgroup to each.

struct Stretch {
    source: u32,
    destination: u32,
    length: u32,
    // Zero repeats one word of the source.
    step: u32,
}

@group(0) @binding(0) var<storage, read> stretches: array<Stretch>;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let stretch = stretches[group.x];
    for (var nth = thread; nth < stretch.length; nth += THREADS) {
        destination[stretch.destination + nth] = source[stretch.source + nth * stretch.step];
    }
}
