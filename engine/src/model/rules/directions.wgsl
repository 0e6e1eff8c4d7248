// The eight directions: 0 is east, and they go clockwise, so odd ones are diagonal.

fn opposite(direction: u32) -> u32 {
    return direction ^ 4u;
}

// The coordinate before, at or after `at` (for `step` 0, 1 or 2) on a wrapped side.
fn wrapped_step(at: u32, step: u32, side: u32) -> u32 {
    let next = at + step - 1u;
    return select(select(0u, side - 1u, step == 0u), next, next < side);
}

// Always wraps: in a walled world nothing aims across the edge.
fn neighbour(at: vec2<u32>, direction: u32) -> vec2<u32> {
    let offsets = (vec2(OFFSETS_X, OFFSETS_Y) >> vec2(4u * direction)) & vec2(3u);
    return vec2(wrapped_step(at.x, offsets.x, world.width), wrapped_step(at.y, offsets.y, world.height));
}

// One of the directions in a non-empty mask, each as likely as the next.
fn pick_direction(options: u32, drawn: u32) -> u32 {
    // Spread each bit into its own nibble. One multiplication then gives every running total.
    var spread = (options | (options << 12u)) & 0x000f000fu;
    spread = (spread | (spread << 6u)) & 0x03030303u;
    spread = (spread | (spread << 3u)) & 0x11111111u;
    let totals = spread * 0x11111111u;
    let nth = random_below(totals >> 28u, drawn);
    let passed = (totals + (7u - nth) * 0x11111111u) & 0x88888888u;
    return 8u - countOneBits(passed);
}
