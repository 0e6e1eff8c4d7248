//! Large products whose sides are multiples of four, and whose k is a whole number of slices. Their
//! shader loads vectors, and checks no bounds in its main loop.

use gigaplate_runtime::{AdapterKind, Buffer};

use super::Matmul;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, Planner, THREADS};

/// The threads form a square with this side.
const SIDE: usize = 16;
/// With fewer, the last of them leave too much of a device idle.
const MIN_TILES: usize = 512;
/// The last tiles leave one part in this many of k to small workgroups, which fill the
/// multiprocessors that would be idle at the end.
const REST_DIVISOR: usize = 10;

/// The part of C that a workgroup computes.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// The 4×4 blocks of each thread, down and across.
    blocks: [usize; 2],
    /// How much of k a slice covers.
    depth: usize,
    /// From this length on, a side pays for a further pass: to transpose a matrix, or to add rests.
    long_side: usize,
    /// At most this many tiles leave a rest: about one for each multiprocessor.
    cut_tiles: usize,
}

impl Tile {
    /// `None` if the general shader should take the product.
    pub fn choose(planner: &Planner, shape @ &Matmul { m, n, k, .. }: &Matmul) -> Option<Self> {
        let adapter = planner.gpu().report();
        // Other makers' devices may not have the registers for 128 sums a thread. A software driver
        // takes a tile that fits any limits, so that the shader can be tested without a GPU.
        let (wide, min_tiles) = match adapter.kind {
            AdapterKind::Discrete if adapter.name.contains("NVIDIA") => {
                (Self { blocks: [2, 4], depth: 16, long_side: 2048, cut_tiles: 128 }, MIN_TILES)
            }
            AdapterKind::Software => {
                (Self { blocks: [2, 2], depth: 8, long_side: 160, cut_tiles: 2 }, 1)
            }
            _ => return None,
        };
        let fills_tiles = |side: usize, quads: usize| {
            side.is_multiple_of(4) && side.next_multiple_of(4 * quads) <= side + side / 8
        };
        let suits = |tile: &Self| {
            let [rows, columns] = tile.quads();
            tile.count(shape) >= min_tiles
                && fills_tiles(m, rows)
                && fills_tiles(n, columns)
                && (k > 0 && k.is_multiple_of(tile.depth))
                && 8 * tile.depth * (rows + columns) <= planner.workgroup_words()
        };
        // A tall tile is faster, unless it must read along k.
        let read = wide.as_read(shape);
        let tall = Self { blocks: [wide.blocks[1], wide.blocks[0]], ..wide };
        (read.transpose_a && !read.transpose_b)
            .then_some(tall)
            .into_iter()
            .chain([wide])
            .find(suits)
    }

    /// The product after transposing each matrix that lies along k and is read often enough.
    fn as_read(&self, shape: &Matmul) -> Matmul {
        Matmul {
            transpose_a: shape.transpose_a || shape.n >= self.long_side,
            transpose_b: shape.transpose_b && shape.m < self.long_side,
            ..*shape
        }
    }

    /// Its sides, in fours.
    fn quads(&self) -> [usize; 2] {
        self.blocks.map(|blocks| blocks * SIDE)
    }

    fn count(&self, shape: &Matmul) -> usize {
        let [rows, columns] = self.quads();
        shape.batch * shape.m.div_ceil(4 * rows) * shape.n.div_ceil(4 * columns)
    }

    pub async fn multiply(
        &self,
        builder: &mut PlanBuilder<'_>,
        shape: &Matmul,
        [a, b, c]: [&Buffer<f32>; 3],
    ) -> Result<()> {
        let (read, mut shape, mut a, mut b) = (self.as_read(shape), *shape, a.clone(), b.clone());
        let (m, n, k) = (shape.m, shape.n, shape.k);
        for (matrix, lines, is_transposed, wanted) in [
            (&mut a, m, &mut shape.transpose_a, read.transpose_a),
            (&mut b, n, &mut shape.transpose_b, read.transpose_b),
        ] {
            // Without room for a copy, a matrix is read as it lies.
            if *is_transposed != wanted
                && let Ok(copy) = builder.scratch(matrix.len()).await
            {
                builder.add(transpose([lines, k], matrix, &copy));
                (*matrix, *is_transposed) = (copy, wanted);
            }
        }
        for range in shape.ranges_of_k() {
            let most = if range.len() >= self.long_side { self.cut_tiles } else { 0 };
            let (cut_tiles, first_rest) = self.last_rows(&shape, most);
            let rests = builder.scratch::<f32>(c.len() - first_rest).await?;
            let rest = range.len() / self.depth / REST_DIVISOR * self.depth;
            let pass = self.pass(&shape, self.count(&shape) + cut_tiles, range.len(), [&a, &b, c]);
            builder.add(
                (shape.with_range(pass, &range).writes("rests", "vec4f", &rests))
                    .count("tiles", self.count(&shape))
                    .count("cut_tiles", cut_tiles)
                    .count("cut", range.end - rest)
                    .count("first_rest", first_rest / 4),
            );
            let add = "fn each(at: u32) { c[params.first_rest + at] += rests[at]; }";
            builder.add(
                Pass::each("add the rests", add, rests.len() / 4)
                    .count("first_rest", first_rest / 4)
                    .reads("rests", "vec4f", &rests)
                    .writes("c", "vec4f", c),
            );
            builder.release(rests);
        }
        Ok(())
    }

    /// The number of tiles in the last rows that hold `most` or fewer, and the index in C at which
    /// they start.
    fn last_rows(&self, shape @ &Matmul { m, n, .. }: &Matmul, most: usize) -> (usize, usize) {
        let [rows, columns] = self.quads().map(|quads| 4 * quads);
        let (down, across) = (m.div_ceil(rows), n.div_ceil(columns));
        let cut_rows = (most / across).min(shape.batch * down);
        let first = shape.batch * down - cut_rows;
        (cut_rows * across, (first / down * m + first % down * rows) * n)
    }

    /// A pass over `depth` of k.
    fn pass(
        &self,
        shape: &Matmul,
        groups: usize,
        depth: usize,
        [a, b, c]: [&Buffer<f32>; 3],
    ) -> Pass {
        let quads = self.quads();
        let runs = quads.map(|quads| quads * self.depth / THREADS);
        let (a_element, load_a) = loader("a", runs[0], !shape.transpose_a);
        let (b_element, load_b) = loader("b", runs[1], shape.transpose_b);
        Pass::groups("matmul", include_str!("aligned.wgsl"), groups)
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
            .constant("SHORT_SIDE", 4 * self.blocks[0].min(self.blocks[1]))
            .constant("LONG_SIDE", 4 * self.blocks[0].max(self.blocks[1]))
            .reads("a", a_element, a)
            .reads("b", b_element, b)
            .writes("c", "vec4f", c)
    }
}

fn transpose([lines, k]: [usize; 2], matrices: &Buffer<f32>, copy: &Buffer<f32>) -> Pass {
    let tiles = copy.len() / (lines * k) * lines.div_ceil(4 * SIDE) * k.div_ceil(4 * SIDE);
    Pass::groups("transpose", include_str!("transpose.wgsl"), tiles)
        .constant("SIDE", SIDE)
        .count("lines", lines)
        .count("k", k)
        .reads("input", "vec4f", matrices)
        .writes("output", "vec4f", copy)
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
