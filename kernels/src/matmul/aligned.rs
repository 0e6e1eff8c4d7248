//! Large products whose sides are multiples of four, and whose k is a whole number of slices. Their
//! shader loads vectors, and checks no bounds in its main loop.

use gigaplate_runtime::{AdapterKind, Buffer};

use super::Matmul;
use crate::plan::{Pass, Planner, THREADS};

/// The threads form a square with this side.
const SIDE: usize = 16;
/// With fewer, the last of them leave too much of a device idle.
const MIN_TILES: usize = 512;

/// The part of C that a workgroup computes.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// The 4×4 blocks of each thread, down and across.
    blocks: [usize; 2],
    /// How much of k a slice covers.
    depth: usize,
}

impl Tile {
    /// `None` if the general shader should take the product.
    pub fn choose(planner: &Planner, shape @ &Matmul { m, n, k, .. }: &Matmul) -> Option<Self> {
        let adapter = planner.gpu().report();
        // Other makers' devices may not have the registers for 128 sums a thread. A software driver
        // takes a tile that fits any limits, so that the shader can be tested without a GPU.
        let (tile, min_tiles) = match adapter.kind {
            AdapterKind::Discrete if adapter.name.contains("NVIDIA") => {
                (Self { blocks: [2, 4], depth: 16 }, MIN_TILES)
            }
            AdapterKind::Software => (Self { blocks: [2, 2], depth: 8 }, 1),
            _ => return None,
        };
        let [rows, columns] = tile.quads();
        let fills_tiles = |side: usize, quads: usize| {
            side.is_multiple_of(4) && side.next_multiple_of(4 * quads) <= side + side / 8
        };
        let suits = tile.count(shape) >= min_tiles
            && fills_tiles(m, rows)
            && fills_tiles(n, columns)
            && (k > 0 && k.is_multiple_of(tile.depth))
            && 8 * tile.depth * (rows + columns) <= planner.workgroup_words();
        suits.then_some(tile)
    }

    /// Its sides, in fours.
    fn quads(&self) -> [usize; 2] {
        self.blocks.map(|blocks| blocks * SIDE)
    }

    fn count(&self, shape: &Matmul) -> usize {
        let [rows, columns] = self.quads();
        shape.batch * shape.m.div_ceil(4 * rows) * shape.n.div_ceil(4 * columns)
    }

    /// A pass over `depth` of k.
    pub fn pass(&self, shape: &Matmul, depth: usize, [a, b, c]: [&Buffer<f32>; 3]) -> Pass {
        let quads = self.quads();
        let runs = quads.map(|quads| quads * self.depth / THREADS);
        let (a_element, load_a) = loader("a", runs[0], !shape.transpose_a);
        let (b_element, load_b) = loader("b", runs[1], shape.transpose_b);
        Pass::groups("matmul", include_str!("aligned.wgsl"), self.count(shape))
            .include(&load_a)
            .include(&load_b)
            .cost(16 * quads[0] * quads[1] * depth)
            .constant("Y_BLOCKS", self.blocks[0])
            .constant("X_BLOCKS", self.blocks[1])
            .constant("SIDE", SIDE)
            .constant("DEPTH", self.depth)
            .constant("A_QUADS", quads[0])
            .constant("B_QUADS", quads[1])
            .constant("A_RUN", runs[0])
            .constant("B_RUN", runs[1])
            .constant("ROWS", 4 * self.blocks[0])
            .constant("COLUMNS", 4 * self.blocks[1])
            .reads("a", a_element, a)
            .reads("b", b_element, b)
            .writes("c", "vec4f", c)
    }
}

/// The element type of a matrix, and the function that loads a thread's share of a slice of it:
/// a quad of lines at each of `run` values of k.
fn loader(matrix: &str, run: usize, along_k: bool) -> (&'static str, String) {
    let load = |nth: usize| format!("{matrix}[share.at + {nth}u * share.pitch]");
    let list =
        |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    let (element, body) = match (along_k, run) {
        (false, _) => ("vec4f", format!("return array({});", list(run, &load))),
        (true, 1) => ("f32", format!("return array(vec4({}));", list(4, &load))),
        (true, _) => {
            let quad = |k| format!("vec4({})", list(4, &|line| format!("lines[{line}][{k}]")));
            let body = format!(
                "let lines = array({}); return array({});",
                list(4, &load),
                list(run, &quad)
            );
            (if run == 2 { "vec2f" } else { "vec4f" }, body)
        }
    };
    (element, format!("fn load_{matrix}(share: Share) -> array<vec4f, {run}> {{ {body} }}"))
}
