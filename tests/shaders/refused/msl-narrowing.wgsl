// In C++ `a & b` of two booleans is an int, which may not become a bool inside braces.
@group(0) @binding(0) var<storage, read_write> words: array<u32>;

struct Flags {
    both: bool,
}

@compute @workgroup_size(1)
fn main() {
    words[0] = u32(Flags((words[1] == 1u) & (words[2] == 1u)).both);
}
