//! Complex transforms on the device, an axis at a time.

use super::block::Block;
use super::factors::{TILE, blocks};
use super::{Direction, Fft};
use crate::plan::{Draft, Pass};
use crate::{Buffer, Complex32, Result};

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
        match blocks(axis.len, axis.stride > 1) {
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
            let block =
                Block { len, reads_across: span > 1, writes_across: done * axis.stride > 1 };
            let pass =
                Pass::groups("fft", include_str!("block.wgsl"), lines.div_ceil(block.lines()))
                    .include(&block.wgsl())
                    .cost(TILE * 128)
                    .constant("BLOCK", len)
                    .constant("LINES", block.lines())
                    .flag("IS_FIRST", done == 1)
                    .flag("READS_ACROSS", block.reads_across)
                    .flag("WRITES_ACROSS", block.writes_across)
                    .count("lines", lines)
                    .count("span", span)
                    .count("stride", axis.stride)
                    .count("done", done)
                    .float("sign", axis.sign())
                    .float("scale", if nth == 0 { axis.scale } else { 1.0 })
                    .reads("block_roots", "vec2f", &self.planner.all_roots(len).await?)
                    .reads("input", "vec2f", source)
                    .writes("output", "vec2f", target);
            (source, done) = (target, done * len);
            self.add(self.planner.with_roots(pass, done).await?);
        }
        spare.into_iter().for_each(|spare| self.release(spare));
        Ok(())
    }
}
