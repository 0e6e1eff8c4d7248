//! Transforms whose length has only small prime factors, as one or more passes of Stockham's
//! algorithm. Each pass transforms blocks that fit a workgroup.

use gigaplate_runtime::Buffer;
use num_complex::Complex32;

use super::Direction;
use super::block::{Block, MAX_ROW_LEN, MAX_STRIDED_LEN};
use super::factors::balanced_factors;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, Planner};

pub(super) type ComplexBuffer = Buffer<Complex32>;

/// A transform along one axis of a buffer.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub len: usize,
    /// The number of elements from one point to the next.
    pub stride: usize,
    pub direction: Direction,
    pub scale: f32,
}

impl Axis {
    pub fn rows(len: usize, direction: Direction, scale: f32) -> Self {
        Self { len, stride: 1, direction, scale }
    }

    /// The factor for imaginary parts on input and on output. An inverse transform is a forward one
    /// between two conjugations.
    pub fn sign(&self) -> f32 {
        if self.direction == Direction::Forward { 1.0 } else { -1.0 }
    }
}

impl Planner {
    /// Factors `len` into the fewest block lengths, one for each pass. `None` if it has a large
    /// prime factor.
    pub(super) fn blocks(&self, len: usize, is_strided: bool) -> Option<Vec<usize>> {
        let is_one_row = !is_strided && len <= MAX_ROW_LEN.min(self.workgroup_words());
        balanced_factors(len, if is_one_row { MAX_ROW_LEN } else { MAX_STRIDED_LEN })
    }

    pub(super) async fn block_pass(
        &self,
        block: &Block,
        io_wgsl: &str,
        lines: usize,
    ) -> Result<Pass> {
        let twiddles = self.table("twiddles", &[block.len], || block.twiddles()).await?;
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
        let scratch = if blocks.len() > 1 { Some(self.scratch(input.len()).await?) } else { None };
        let (mut source, mut sub_len) = (input, 1);
        for (nth, &len) in blocks.iter().enumerate() {
            // The passes alternate between the two buffers, so that the last writes the output.
            let to_scratch = (blocks.len() - nth).is_multiple_of(2);
            let target = scratch.as_ref().filter(|_| to_scratch).unwrap_or(output);
            let (span, lines) = (axis.len / len * axis.stride, input.len() / len);
            let block = Block::new(len, span > 1, sub_len * axis.stride > 1);
            let pass =
                (self.planner.block_pass(&block, include_str!("stockham.wgsl"), lines).await?)
                    .flag("IS_FIRST", sub_len == 1)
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
