//! Real transforms on the device.
//!
//! A row of even length is packed into half as many complex points, and its spectrum is unpacked
//! from theirs: see `packing.wgsl`. A row of odd length goes through a full complex transform.

use gigaplate_runtime::Buffer;

use super::block::Block;
use super::stockham::{Axis, ComplexBuffer};
use super::{Direction, Fft};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder};

const WIDEN: &str = "fn each(i: u32) { output[i] = vec2(input[i], 0.0); }";
const NARROW: &str = "fn each(i: u32) { output[i] = input[i].x; }";
const DROP_NEGATIVE: &str = "fn each(i: u32) {
    let bin = i % params.bins;
    let value = input[i / params.bins * params.len + bin];
    output[i] = vec2(value.x, select(value.y, 0.0, bin == 0u));
}";

impl Fft {
    fn columns_axis(&self, direction: Direction) -> Axis {
        Axis { len: self.rows, stride: self.row_bins(), direction, scale: 1.0 }
    }

    fn pass(
        &self,
        label: &'static str,
        wgsl: &str,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Pass {
        let pass = Pass::each(label, wgsl, output.len());
        let pass = pass.count("len", self.columns).count("bins", self.row_bins());
        pass.reads("input", "vec2f", input).writes("output", "vec2f", output)
    }
}

impl PlanBuilder<'_> {
    pub async fn rfft(
        &mut self,
        fft: &Fft,
        input: &Buffer<f32>,
        output: &ComplexBuffer,
    ) -> Result<()> {
        if fft.rows == 1 {
            return self.rfft_rows(fft, input, output).await;
        }
        let intermediate = self.scratch(output.len()).await?;
        self.rfft_rows(fft, input, &intermediate).await?;
        self.transform(fft.columns_axis(Direction::Forward), &intermediate, output).await?;
        self.release(intermediate);
        Ok(())
    }

    pub async fn irfft(
        &mut self,
        fft: &Fft,
        input: &ComplexBuffer,
        output: &Buffer<f32>,
    ) -> Result<()> {
        if fft.rows == 1 {
            return self.irfft_rows(fft, input, output).await;
        }
        let intermediate = self.scratch(input.len()).await?;
        self.transform(fft.columns_axis(Direction::Inverse), input, &intermediate).await?;
        self.irfft_rows(fft, &intermediate, output).await?;
        self.release(intermediate);
        Ok(())
    }

    async fn add_with_packing(&mut self, fft: &Fft, pass: Pass) -> Result<()> {
        let pass = pass.include(include_str!("packing.wgsl"));
        self.add(self.planner.with_roots(pass, fft.columns).await?);
        Ok(())
    }

    fn fits_one_block(&self, fft: &Fft) -> bool {
        let pairs = fft.columns / 2;
        fft.columns.is_multiple_of(2) && self.planner.blocks(pairs, false) == Some(vec![pairs])
    }

    /// Transforms the rows and packs or unpacks their spectra in a single pass.
    async fn fused_rows(
        &mut self,
        fft: &Fft,
        direction: Direction,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let (pairs, mirrors) = (fft.columns / 2, direction == Direction::Forward);
        let (io_wgsl, rows) = match direction {
            Direction::Forward => (include_str!("real_forward.wgsl"), input),
            Direction::Inverse => (include_str!("real_inverse.wgsl"), output),
        };
        let block = Block::new(pairs, false, false).mirrors(mirrors);
        let pass = (self.planner.block_pass(&block, io_wgsl, rows.len() / pairs).await?)
            .count("bins", fft.row_bins())
            .float("scale", fft.scale(direction))
            .reads("input", "vec2f", input)
            .writes("output", "vec2f", output);
        self.add_with_packing(fft, pass).await
    }

    async fn rfft_rows(
        &mut self,
        fft: &Fft,
        input: &Buffer<f32>,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let rows = |len| Axis::rows(len, Direction::Forward, fft.scale(Direction::Forward));
        if self.fits_one_block(fft) {
            self.fused_rows(fft, Direction::Forward, &input.cast(), output).await?;
        } else if fft.columns.is_multiple_of(2) {
            let packed = self.scratch(input.len() / 2).await?;
            self.transform(rows(fft.columns / 2), &input.cast(), &packed).await?;
            let pass = fft.pass("unpack spectra", include_str!("unpack.wgsl"), &packed, output);
            self.add_with_packing(fft, pass).await?;
            self.release(packed);
        } else {
            let (complex, full_spectra) =
                (self.scratch(input.len()).await?, self.scratch(input.len()).await?);
            let widen = Pass::each("widen", WIDEN, input.len());
            self.add(widen.reads("input", "f32", input).writes("output", "vec2f", &complex));
            self.transform(rows(fft.columns), &complex, &full_spectra).await?;
            self.add(fft.pass("drop negative bins", DROP_NEGATIVE, &full_spectra, output));
            [complex, full_spectra].into_iter().for_each(|scratch| self.release(scratch));
        }
        Ok(())
    }

    async fn irfft_rows(
        &mut self,
        fft: &Fft,
        input: &ComplexBuffer,
        output: &Buffer<f32>,
    ) -> Result<()> {
        let rows = |len| Axis::rows(len, Direction::Inverse, fft.scale(Direction::Inverse));
        if self.fits_one_block(fft) {
            self.fused_rows(fft, Direction::Inverse, input, &output.cast()).await?;
        } else if fft.columns.is_multiple_of(2) {
            let packed = self.scratch(output.len() / 2).await?;
            let pass = fft.pass("pack spectra", include_str!("pack.wgsl"), input, &packed);
            self.add_with_packing(fft, pass).await?;
            self.transform(rows(fft.columns / 2), &packed, &output.cast()).await?;
            self.release(packed);
        } else {
            let (full_spectra, complex) =
                (self.scratch(output.len()).await?, self.scratch(output.len()).await?);
            self.add(fft.pass("mirror bins", include_str!("mirror.wgsl"), input, &full_spectra));
            self.transform(rows(fft.columns), &full_spectra, &complex).await?;
            let narrow = Pass::each("narrow", NARROW, output.len());
            self.add(narrow.reads("input", "vec2f", &complex).writes("output", "f32", output));
            [complex, full_spectra].into_iter().for_each(|scratch| self.release(scratch));
        }
        Ok(())
    }
}
