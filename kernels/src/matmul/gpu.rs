//! A workgroup to a square tile of C, and a thread to one or four 4×4 blocks of it.

use super::Matmul;
use crate::Buffer;
use crate::plan::{Draft, Pass, THREADS};

/// How much of k one pass covers, which bounds a thread's loop.
const DEPTH_A_PASS: usize = 1 << 13;
/// A matrix of this many elements fills an eighth of a small tile.
const MOST_DIRECT: usize = 512;
/// With fewer large tiles than this, small ones keep more of the device busy.
const ENOUGH_TILES: usize = 128;

fn quad_of(matrix: &str, is_wide: bool) -> String {
    let quad = match is_wide {
        true => format!("{matrix}[at.x / 4u]"),
        false => format!("vec4({matrix}[at.x], {matrix}[at.y], {matrix}[at.z], {matrix}[at.w])"),
    };
    format!("fn quad_of_{matrix}(at: vec4u) -> vec4f {{ return {quad}; }}")
}

pub(super) fn multiply(
    draft: &mut Draft<'_>,
    shape: &Matmul,
    a: &Buffer<f32>,
    b: &Buffer<f32>,
    c: &Buffer<f32>,
) {
    let Matmul { m, n, k, batch, transpose_a, transpose_b } = *shape;
    if c.is_empty() {
        return;
    }
    let tiles = |side: usize| batch * m.div_ceil(side) * n.div_ceil(side);
    let blocks = if m.min(n) > 64 && tiles(128) >= ENOUGH_TILES { 2 } else { 1 };
    let (side, is_direct) = (64 * blocks, m * n <= MOST_DIRECT);
    // A quad is one load where its four lie side by side, at a multiple of four.
    let a_is_wide = !is_direct && transpose_a && m.is_multiple_of(4);
    let b_is_wide = !is_direct && !transpose_b && n.is_multiple_of(4);
    let element = |is_wide| if is_wide { "vec4f" } else { "f32" };
    // The slices alone fill the least that a device may offer.
    let has_room_for_gaps = draft.planner.workgroup_words() > 16 * THREADS;
    for first in (0..k.max(1)).step_by(DEPTH_A_PASS) {
        let end = k.min(first + DEPTH_A_PASS);
        let pass = if is_direct {
            Pass::each_costing("matmul", include_str!("direct.wgsl"), c.len(), 8 * (end - first))
        } else {
            Pass::groups("matmul", include_str!("tiled.wgsl"), tiles(side))
                .include(&quad_of("a", a_is_wide))
                .include(&quad_of("b", b_is_wide))
                .cost(side * side * (end - first))
                .constant("BLOCKS", blocks)
                .constant("DEPTH", 16 / blocks)
                .constant("GAP", has_room_for_gaps.into())
        };
        draft.add(
            pass.include(include_str!("weigh.wgsl"))
                .flag("A_ALONG_K", !transpose_a)
                .flag("B_ALONG_K", transpose_b)
                .count("m", m)
                .count("n", n)
                .count("k", k)
                .count("first", first)
                .count("end", end)
                .reads("a", element(a_is_wide), a)
                .reads("b", element(b_is_wide), b)
                .writes("c", "f32", c),
        );
    }
}
