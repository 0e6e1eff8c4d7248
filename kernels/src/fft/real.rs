//! Real transforms on the device.
//!
//! A row of even length is packed into half as many complex points, and its spectrum is unpacked
//! from theirs: see `packing.wgsl`. Any other line goes through a full complex transform.

use gigaplate_runtime::Buffer;

use super::Direction;
use super::block::Block;
use super::shape::Axis;
use super::stockham::ComplexBuffer;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder};

impl PlanBuilder<'_> {
    pub(super) async fn real(
        &mut self,
        axis: Axis,
        input: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<()> {
        if axis.stride > 1 || !axis.len.is_multiple_of(2) {
            return self.unpacked_real(axis, input, output).await;
        }
        let (input, output) = (&input.cast(), &output.cast());
        let pairs = Axis { len: axis.len / 2, ..axis };
        if self.planner.blocks(pairs.len, false) == Some(vec![pairs.len]) {
            return self.fused_rows(axis, input, output).await;
        }
        let packed = self.scratch(input.len().min(output.len())).await?;
        if axis.direction == Direction::Forward {
            self.transform(pairs, input, &packed).await?;
            let pass = Pass::each("unpack spectra", include_str!("unpack.wgsl"), output.len());
            self.add_with_packing(axis, pass, &packed, output).await?;
        } else {
            let pass = Pass::each("pack spectra", include_str!("pack.wgsl"), packed.len());
            self.add_with_packing(axis, pass, input, &packed).await?;
            self.transform(pairs, &packed, output).await?;
        }
        self.release(packed);
        Ok(())
    }

    async fn add_with_packing(
        &mut self,
        axis: Axis,
        pass: Pass,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let pass = (pass.include(include_str!("packing.wgsl")).count("bins", axis.bins()))
            .reads("input", "vec2f", input)
            .writes("output", "vec2f", output);
        self.add(self.planner.with_roots(pass, axis.len).await?);
        Ok(())
    }

    /// Transforms the rows and packs or unpacks their spectra in a single pass.
    async fn fused_rows(
        &mut self,
        axis: Axis,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let (pairs, mirrors) = (axis.len / 2, axis.direction == Direction::Forward);
        let (io_wgsl, rows) = match axis.direction {
            Direction::Forward => (include_str!("real_forward.wgsl"), input),
            Direction::Inverse => (include_str!("real_inverse.wgsl"), output),
        };
        let block = Block::new(pairs, false, false).mirrors(mirrors);
        let pass = self.planner.block_pass(&block, io_wgsl, rows.len() / pairs).await?;
        self.add_with_packing(axis, pass.float("scale", axis.scale), input, output).await
    }
}
