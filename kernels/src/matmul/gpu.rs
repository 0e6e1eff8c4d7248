//! Each workgroup computes a square tile of C, and each thread one or four 4×4 blocks of that.
//! Large products whose sides allow it have a shader of their own, in `aligned.rs`.

use std::ops::Range;

use gigaplate_runtime::Buffer;

use super::Matmul;
use super::aligned::Tile;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, THREADS};

/// How much of k one pass covers, which bounds a thread's loop.
const DEPTH_PER_PASS: usize = 1 << 13;
/// Products up to this size use the direct shader. They would fill an eighth of a small tile at
/// most.
const MAX_DIRECT_ELEMENTS: usize = 512;
/// With fewer large tiles than this, small ones keep more of the device busy.
const MIN_LARGE_TILES: usize = 128;

fn quad_of(matrix: &str, is_vec4: bool) -> String {
    let quad = match is_vec4 {
        true => format!("{matrix}[at.x / 4u]"),
        false => format!("vec4({matrix}[at.x], {matrix}[at.y], {matrix}[at.z], {matrix}[at.w])"),
    };
    format!("fn quad_of_{matrix}(at: vec4u) -> vec4f {{ return {quad}; }}")
}

impl Matmul {
    /// What each pass covers. There is always one, since C must be scaled.
    pub(super) fn ranges_of_k(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let k = self.k;
        (0..k.max(1)).step_by(DEPTH_PER_PASS).map(move |first| first..k.min(first + DEPTH_PER_PASS))
    }

    pub(super) fn with_range(&self, pass: Pass, range: &Range<usize>) -> Pass {
        (pass.flag("A_ALONG_K", !self.transpose_a).flag("B_ALONG_K", self.transpose_b))
            .count("m", self.m)
            .count("n", self.n)
            .count("k", self.k)
            .count("first", range.start)
            .count("end", range.end)
    }
}

pub(super) async fn multiply(
    builder: &mut PlanBuilder<'_>,
    shape: &Matmul,
    a: &Buffer<f32>,
    b: &Buffer<f32>,
    c: &Buffer<f32>,
) -> Result<()> {
    let Matmul { m, n, batch, transpose_a, transpose_b, .. } = *shape;
    if c.is_empty() {
        return Ok(());
    }
    if let Some(tile) = Tile::choose(builder.planner, shape) {
        return tile.multiply(builder, shape, [a, b, c]).await;
    }
    let tiles = |side: usize| batch * m.div_ceil(side) * n.div_ceil(side);
    let blocks = if m.min(n) > 64 && tiles(128) >= MIN_LARGE_TILES { 2 } else { 1 };
    let (side, is_direct) = (64 * blocks, m * n <= MAX_DIRECT_ELEMENTS);
    // Four elements are loaded as one `vec4f` where they are adjacent and aligned.
    let a_is_vec4 = !is_direct && transpose_a && m.is_multiple_of(4);
    let b_is_vec4 = !is_direct && !transpose_b && n.is_multiple_of(4);
    let element = |is_vec4| if is_vec4 { "vec4f" } else { "f32" };
    // Without padding, the slices fill the 16 KiB of workgroup memory that every device has.
    let has_room_for_padding = builder.planner.workgroup_words() > 16 * THREADS;
    for range in shape.ranges_of_k() {
        let pass = if is_direct {
            Pass::each_with_cost("matmul", include_str!("direct.wgsl"), c.len(), 8 * range.len())
        } else {
            Pass::groups("matmul", include_str!("tiled.wgsl"), tiles(side))
                .include(&quad_of("a", a_is_vec4))
                .include(&quad_of("b", b_is_vec4))
                .cost(side * side * range.len())
                .constant("BLOCKS", blocks)
                .constant("DEPTH", 16 / blocks)
                .constant("PADDING", has_room_for_padding.into())
        };
        builder.add(
            (shape.with_range(pass.include(include_str!("output.wgsl")), &range))
                .reads("a", element(a_is_vec4), a)
                .reads("b", element(b_is_vec4), b)
                .writes("c", "f32", c),
        );
    }
    Ok(())
}
