//! A workgroup to a square tile of C, and a thread to one or four 4×4 blocks of it.

use std::fmt::Write as _;

use super::Matmul;
use crate::Buffer;
use crate::plan::{Draft, Pass};

/// How much of k one pass covers, which bounds a thread's loop.
const DEPTH_A_PASS: usize = 1 << 13;
/// A matrix of this many elements fills an eighth of a small tile.
const MOST_DIRECT: usize = 512;
/// With fewer large tiles than this, small ones keep more of the device busy.
const ENOUGH_TILES: usize = 128;

/// Spelled out, so that the sums stay in registers whatever the compiler unrolls.
fn blocks(quads: usize) -> String {
    let pairs = || (0..quads).flat_map(|row| (0..quads).map(move |column| (row, column)));
    let mut wgsl = String::new();
    for (row, column) in pairs() {
        _ = writeln!(wgsl, "var<private> sums{row}{column}: mat4x4f;");
    }
    wgsl += "fn accumulate(y: u32, x: u32) {\n";
    for depth in 0..16 / quads {
        for (row, column) in pairs() {
            let [a, b] = [row, column].map(|quad| (depth * quads + quad) * 16);
            let factors = format!("a_tile[{a}u + y], b_tile[{b}u + x]");
            _ = writeln!(wgsl, "sums{row}{column} = add_outer(sums{row}{column}, {factors});");
        }
    }
    wgsl += "}\nfn store_all(start: u32, row: u32, column: u32) {\n";
    for (row, column) in pairs() {
        let place = format!("row + {}u, column + {}u", 64 * row, 64 * column);
        _ = writeln!(wgsl, "store(start, {place}, sums{row}{column});");
    }
    wgsl + "}"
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
    let quads = if m.min(n) > 64 && tiles(128) >= ENOUGH_TILES { 2 } else { 1 };
    let side = 64 * quads;
    for first in (0..k.max(1)).step_by(DEPTH_A_PASS) {
        let end = k.min(first + DEPTH_A_PASS);
        let pass = if m * n <= MOST_DIRECT {
            Pass::each_costing("matmul", include_str!("direct.wgsl"), c.len(), 8 * (end - first))
        } else {
            Pass::groups("matmul", include_str!("tiled.wgsl"), tiles(side))
                .include(&blocks(quads))
                .cost(side * side * (end - first))
                .constant("QUADS", quads)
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
                .reads("a", "f32", a)
                .reads("b", "f32", b)
                .writes("c", "f32", c),
        );
    }
}
