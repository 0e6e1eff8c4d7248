@group(0) @binding(0) var<storage, read_write> words: array<u32>;

struct Sums {
    all: array<u32, 4>,
}

@compute @workgroup_size(1)
fn main() {
    var sums: Sums;
    sums.all[words[1]] = 1u;
    words[0] = sums.all[0];
}
