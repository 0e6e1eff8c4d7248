//! Complex transforms on the device, an axis at a time.

use super::stockham::{Axis, ComplexBuffer};
use super::{Direction, Fft};
use crate::error::Result;
use crate::plan::PlanBuilder;

impl PlanBuilder<'_> {
    pub async fn fft(
        &mut self,
        fft: &Fft,
        direction: Direction,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let rows = Axis::rows(fft.columns, direction, fft.scale(direction));
        if fft.rows == 1 {
            return self.transform(rows, input, output).await;
        }
        let intermediate = self.scratch(input.len()).await?;
        self.transform(rows, input, &intermediate).await?;
        let columns = Axis { len: fft.rows, stride: fft.columns, direction, scale: 1.0 };
        self.transform(columns, &intermediate, output).await?;
        self.release(intermediate);
        Ok(())
    }

    pub(super) async fn transform(
        &mut self,
        axis: Axis,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        match self.planner.blocks(axis.len, axis.stride > 1) {
            _ if input.is_empty() => Ok(()),
            Some(blocks) => self.stockham(axis, &blocks, input, output).await,
            None => self.bluestein(axis, input, output).await,
        }
    }
}
