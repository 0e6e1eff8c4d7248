//! Complex transforms on the device, an axis at a time.

use super::block::{Block, LONGEST_ACROSS, LONGEST_ROW};
use super::factors::even_factors;
use super::{Direction, Fft};
use crate::plan::{Draft, Pass};
use crate::{Buffer, Complex32, Planner, Result};

pub(super) type Points = Buffer<Complex32>;

/// Transforms along one axis of a whole buffer.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub len: usize,
    /// From one point to the next.
    pub stride: usize,
    pub direction: Direction,
    pub scale: f32,
}

impl Axis {
    pub fn rows(len: usize, direction: Direction, scale: f32) -> Self {
        Self { len, stride: 1, direction, scale }
    }

    /// What imaginary parts are multiplied by, on the way in and on the way out.
    pub fn sign(&self) -> f32 {
        if self.direction == Direction::Forward { 1.0 } else { -1.0 }
    }
}

impl Planner {
    /// The fewest blocks whose product is `len`, one for each trip through memory. `None` if it has
    /// a large prime factor.
    pub(super) fn blocks(&self, len: usize, is_strided: bool) -> Option<Vec<usize>> {
        let is_one_row = !is_strided && len <= LONGEST_ROW.min(self.workgroup_words());
        even_factors(len, if is_one_row { LONGEST_ROW } else { LONGEST_ACROSS })
    }

    pub(super) async fn over_block(&self, block: &Block, ends: &str, lines: usize) -> Result<Pass> {
        let twiddles = self.table("twiddles", &[block.len], || block.twiddles()).await?;
        Ok(block.pass(ends, lines).reads("twiddles", "vec2f", &twiddles))
    }
}

impl Draft<'_> {
    pub async fn fft(
        &mut self,
        fft: &Fft,
        direction: Direction,
        input: &Points,
        output: &Points,
    ) -> Result<()> {
        let rows = Axis::rows(fft.columns, direction, fft.scale(direction));
        if fft.rows == 1 {
            return self.transform(rows, input, output).await;
        }
        let between = self.scratch(input.len()).await?;
        self.transform(rows, input, &between).await?;
        let columns = Axis { len: fft.rows, stride: fft.columns, direction, scale: 1.0 };
        self.transform(columns, &between, output).await?;
        self.release(between);
        Ok(())
    }

    pub(super) async fn transform(
        &mut self,
        axis: Axis,
        input: &Points,
        output: &Points,
    ) -> Result<()> {
        match self.planner.blocks(axis.len, axis.stride > 1) {
            _ if input.is_empty() => Ok(()),
            Some(blocks) => self.by_blocks(axis, &blocks, input, output).await,
            None => self.by_chirps(axis, input, output).await,
        }
    }

    pub(super) async fn by_blocks(
        &mut self,
        axis: Axis,
        blocks: &[usize],
        input: &Points,
        output: &Points,
    ) -> Result<()> {
        let spare = if blocks.len() > 1 { Some(self.scratch(input.len()).await?) } else { None };
        let (mut source, mut done) = (input, 1);
        for (nth, &len) in blocks.iter().enumerate() {
            // The trips go to and fro, so that the last ends in the output.
            let to_spare = (blocks.len() - nth).is_multiple_of(2);
            let target = spare.as_ref().filter(|_| to_spare).unwrap_or(output);
            let (span, lines) = (axis.len / len * axis.stride, input.len() / len);
            let block = Block::new(len, span > 1, done * axis.stride > 1);
            let pass = (self.planner.over_block(&block, include_str!("trip.wgsl"), lines).await?)
                .flag("IS_FIRST", done == 1)
                .count("span", span)
                .count("stride", axis.stride)
                .count("done", done)
                .float("sign", axis.sign())
                .float("scale", if nth == 0 { axis.scale } else { 1.0 })
                .reads("input", "vec2f", source)
                .writes("output", "vec2f", target);
            (source, done) = (target, done * len);
            self.add(self.planner.with_roots(pass, done).await?);
        }
        spare.into_iter().for_each(|spare| self.release(spare));
        Ok(())
    }

    /// Multiplies each of `spectra` by `response`, bin by bin.
    pub fn multiply_spectra(&mut self, spectra: &Points, response: &Points) {
        let wgsl = "fn each(i: u32) { spectra[i] = product(spectra[i], response[i % job.bins]); }";
        let pass =
            Pass::each("multiply spectra", wgsl, spectra.len()).count("bins", response.len());
        self.add(pass.reads("response", "vec2f", response).writes("spectra", "vec2f", spectra));
    }
}
