// A vec3 with a member close behind it has 12 bytes in Metal, and a uint3 has 16.
@group(0) @binding(0) var<storage, read_write> words: array<u32>;

struct Seen {
    place: vec3f,
    in_view: bool,
}

@compute @workgroup_size(1)
fn main() {
    let seen = Seen(vec3(f32(words[1])), true);
    words[0] = bitcast<vec3u>(seen.place).x;
}
