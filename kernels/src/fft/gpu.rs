//! Transforms on the device, an axis at a time.

use gigaplate_runtime::Buffer;

use super::shape::{Axis, Step, Transform};
use super::stockham::{ComplexBuffer, TILE_WIDTH};
use super::{Direction, Fft};
use crate::error::Result;
use crate::plan::PlanBuilder;

impl PlanBuilder<'_> {
    pub async fn rfft(
        &mut self,
        fft: &Fft,
        input: &Buffer<f32>,
        output: &ComplexBuffer,
    ) -> Result<()> {
        self.steps(fft, Transform::Real(Direction::Forward), input, &output.cast()).await
    }

    pub async fn irfft(
        &mut self,
        fft: &Fft,
        input: &ComplexBuffer,
        output: &Buffer<f32>,
    ) -> Result<()> {
        self.steps(fft, Transform::Real(Direction::Inverse), &input.cast(), output).await
    }

    pub(super) async fn steps(
        &mut self,
        fft: &Fft,
        transform: Transform,
        input: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<()> {
        if input.is_empty() {
            return Ok(());
        }
        let (steps, mut source) = (fft.steps(transform), input.clone());
        let tiled = self.tiled_rows(&steps);
        for (nth, &(step, axis)) in steps.iter().enumerate() {
            // The steps alternate between scratch space and the output, where that has room.
            let len = step.output_len(axis, source.len());
            let to_output = !(steps.len() - nth).is_multiple_of(2) && len == output.len();
            let target = if to_output { output.clone() } else { self.scratch(len).await? };
            match step {
                Step::Complex if tiled.is_some() && nth < 2 => {
                    let tiled = if nth == 0 { [None, tiled] } else { [tiled, None] };
                    let (source, target) = (source.cast(), target.cast());
                    self.stockham_in_tiles(axis, &[axis.len], tiled, &source, &target).await?;
                }
                Step::Complex => self.transform(axis, &source.cast(), &target.cast()).await?,
                Step::Real => self.real(axis, &source, &target).await?,
                Step::Cosine(cosine) => self.cosine(axis, cosine, &source, &target).await?,
            }
            if nth > 0 && !source.shares_buffer(output) {
                self.release(source);
            }
            source = target;
        }
        Ok(())
    }

    /// The length of the rows, if the first two steps pass their grids to each other in tiles.
    fn tiled_rows(&self, steps: &[(Step, Axis)]) -> Option<usize> {
        let [(Step::Complex, rows), (Step::Complex, columns), ..] = steps else { return None };
        let suits = (rows.stride, columns.stride) == (1, rows.len)
            && rows.len.is_multiple_of(TILE_WIDTH)
            && self.planner.blocks(rows.len, false) == Some(vec![rows.len])
            && self.planner.is_large(columns.len, true);
        suits.then_some(rows.len)
    }

    pub(super) async fn transform(
        &mut self,
        axis: Axis,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        match self.planner.blocks(axis.len, axis.stride > 1) {
            Some(blocks) => self.stockham(axis, &blocks, input, output).await,
            None => self.bluestein(axis, input, output).await,
        }
    }
}
