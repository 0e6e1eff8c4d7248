// Turns matrices of `lines` by k into matrices of k by `lines`. A thread takes a 4×4 block, and each
// warp 8×4 blocks, so that both its reads and its writes fill whole stretches of memory.
fn run(group: u32, thread: u32) {
    let quads = vec2(params.k, params.lines) / 4u;
    let tiles = (quads + SIDE - 1u) / SIDE;
    let matrix = group / (tiles.x * tiles.y) * params.k * quads.y;
    let block = vec2(group, group / tiles.x) % tiles * SIDE
        + vec2(thread / 32u % 2u, thread / 64u) * vec2(8u, 4u)
        + vec2(thread % 8u, thread / 8u % 4u);
    if all(block < quads) {
        let sources = matrix + (4u * block.y + vec4(0u, 1u, 2u, 3u)) * quads.x + block.x;
        let turned = transpose(mat4x4(input[sources.x], input[sources.y], input[sources.z], input[sources.w]));
        for (var nth = 0u; nth < 4u; nth++) { // unrolled
            output[matrix + (4u * block.x + nth) * quads.y + block.y] = turned[nth];
        }
    }
}
