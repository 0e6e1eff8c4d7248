//! Transforms whose length has only small prime factors, as one or more passes of Stockham's
//! algorithm. Each pass transforms blocks that fit a workgroup.

use gigaplate_runtime::Buffer;
use num_complex::Complex32;

use super::block::{
    Block, LARGE_COLUMNS, LARGE_POINTS, LARGE_THREADS, MAX_ROW_LEN, MAX_STRIDED_LEN,
};
use super::factors::balanced_factors;
use super::shape::Axis;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, Planner};

pub(super) type ComplexBuffer = Buffer<Complex32>;

/// Between a pass over rows and a large block of columns, a grid is kept in tiles of this size.
pub(super) const TILE_WIDTH: usize = 8;
const TILE_HEIGHT: usize = 256;

impl Planner {
    /// Factors `len` into the fewest block lengths, one for each pass. `None` if it has a large
    /// prime factor.
    pub(super) fn blocks(&self, len: usize, is_strided: bool) -> Option<Vec<usize>> {
        let is_one_row = !is_strided && len <= MAX_ROW_LEN.min(self.workgroup_words());
        let is_one_block = is_one_row || self.is_large(len, is_strided);
        balanced_factors(len, if is_one_block { MAX_ROW_LEN } else { MAX_STRIDED_LEN })
    }

    /// Whether lines of this length make a large block on this device.
    pub(super) fn is_large(&self, len: usize, is_strided: bool) -> bool {
        let is_long = if is_strided { LARGE_COLUMNS.contains(&len) } else { len == MAX_ROW_LEN };
        is_long
            && self.gpu().report().limits.workgroup_threads as usize >= LARGE_THREADS
            && self.workgroup_words() >= LARGE_POINTS / 2
    }

    /// The block for whole lines, or for a pass of a longer transform.
    pub(super) fn block(&self, len: usize, reads_strided: bool, writes_strided: bool) -> Block {
        match self.is_large(len, reads_strided) {
            true => Block::large(len, reads_strided),
            false => Block::new(len, reads_strided, writes_strided),
        }
    }

    pub(super) async fn block_pass(
        &self,
        block: &Block,
        io_wgsl: &str,
        lines: usize,
    ) -> Result<Pass> {
        let twiddles = self.table("twiddles", &block.radices(), || block.twiddles()).await?;
        Ok(block.pass(io_wgsl, lines).reads("twiddles", "vec2f", &twiddles))
    }
}

impl PlanBuilder<'_> {
    pub(super) async fn stockham(
        &mut self,
        axis: Axis,
        blocks: &[usize],
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        self.stockham_in_tiles(axis, blocks, [None; 2], input, output).await
    }

    /// `tiled` has the length of the input's rows if it is in tiles, and the same for the output.
    pub(super) async fn stockham_in_tiles(
        &mut self,
        axis: Axis,
        blocks: &[usize],
        tiled: [Option<usize>; 2],
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let scratch = if blocks.len() > 1 { Some(self.scratch(input.len()).await?) } else { None };
        let (mut source, mut sub_len) = (input, 1);
        for (nth, &len) in blocks.iter().enumerate() {
            // The passes alternate between the two buffers, so that the last writes the output.
            let to_scratch = (blocks.len() - nth).is_multiple_of(2);
            let target = scratch.as_ref().filter(|_| to_scratch).unwrap_or(output);
            let (span, lines) = (axis.len / len * axis.stride, input.len() / len);
            let block = self.planner.block(len, span > 1, sub_len * axis.stride > 1);
            let pass =
                (self.planner.block_pass(&block, include_str!("stockham.wgsl"), lines).await?)
                    .flag("IS_FIRST", sub_len == 1)
                    .flag("READS_TILES", tiled[0].is_some())
                    .flag("WRITES_TILES", tiled[1].is_some())
                    .constant("ROW", tiled[0].or(tiled[1]).unwrap_or(1))
                    .constant("TILE_WIDTH", TILE_WIDTH)
                    .constant("TILE_HEIGHT", TILE_HEIGHT)
                    .count("span", span)
                    .count("stride", axis.stride)
                    .count("sub_len", sub_len)
                    .float("sign", axis.sign())
                    .float("scale", if nth == 0 { axis.scale } else { 1.0 })
                    .reads("input", "vec2f", source)
                    .writes("output", "vec2f", target);
            (source, sub_len) = (target, sub_len * len);
            self.add(self.planner.with_roots(pass, sub_len).await?);
        }
        scratch.into_iter().for_each(|scratch| self.release(scratch));
        Ok(())
    }

    /// Multiplies each of `spectra` by `response`, bin by bin.
    pub fn multiply_spectra(&mut self, spectra: &ComplexBuffer, response: &ComplexBuffer) {
        let wgsl =
            "fn each(i: u32) { spectra[i] = complex_mul(spectra[i], response[i % params.bins]); }";
        let pass =
            Pass::each("multiply spectra", wgsl, spectra.len()).count("bins", response.len());
        self.add(pass.reads("response", "vec2f", response).writes("spectra", "vec2f", spectra));
    }
}
