//! Real transforms on the device.
//!
//! A row of even length is read as half as many complex points, whose spectrum is then untangled.
//! One of odd length goes through a whole complex transform.

use super::block::Block;
use super::gpu::{Axis, Points};
use super::{Direction, Fft};
use crate::plan::{Draft, Pass};
use crate::{Buffer, Result};

const WIDEN: &str = "fn each(i: u32) { output[i] = vec2(input[i], 0.0); }";
const NARROW: &str = "fn each(i: u32) { output[i] = input[i].x; }";
const DROP_NEGATIVE: &str = "fn each(i: u32) {
    let bin = i % job.bins;
    let value = input[i / job.bins * job.len + bin];
    output[i] = vec2(value.x, select(value.y, 0.0, bin == 0u));
}";

impl Fft {
    fn columns_axis(&self, direction: Direction) -> Axis {
        Axis { len: self.rows, stride: self.row_bins(), direction, scale: 1.0 }
    }

    fn pass(&self, label: &'static str, wgsl: &str, input: &Points, output: &Points) -> Pass {
        let pass = Pass::each(label, wgsl, output.len());
        let pass = pass.count("len", self.columns).count("bins", self.row_bins());
        pass.reads("input", "vec2f", input).writes("output", "vec2f", output)
    }
}

impl Draft<'_> {
    pub async fn rfft(&mut self, fft: &Fft, input: &Buffer<f32>, output: &Points) -> Result<()> {
        if fft.rows == 1 {
            return self.rfft_rows(fft, input, output).await;
        }
        let between = self.scratch(output.len()).await?;
        self.rfft_rows(fft, input, &between).await?;
        self.transform(fft.columns_axis(Direction::Forward), &between, output).await?;
        self.release(between);
        Ok(())
    }

    pub async fn irfft(&mut self, fft: &Fft, input: &Points, output: &Buffer<f32>) -> Result<()> {
        if fft.rows == 1 {
            return self.irfft_rows(fft, input, output).await;
        }
        let between = self.scratch(input.len()).await?;
        self.transform(fft.columns_axis(Direction::Inverse), input, &between).await?;
        self.irfft_rows(fft, &between, output).await?;
        self.release(between);
        Ok(())
    }

    async fn add_with_pairs(&mut self, fft: &Fft, pass: Pass) -> Result<()> {
        let pass = pass.include(include_str!("pairs.wgsl"));
        self.add(self.planner.with_roots(pass, fft.columns).await?);
        Ok(())
    }

    fn fits_a_block(&self, fft: &Fft) -> bool {
        let pairs = fft.columns / 2;
        fft.columns.is_multiple_of(2) && self.planner.blocks(pairs, false) == Some(vec![pairs])
    }

    /// The transform and the untangling, in one trip through memory.
    async fn whole_rows(
        &mut self,
        fft: &Fft,
        direction: Direction,
        input: &Points,
        output: &Points,
    ) -> Result<()> {
        let (pairs, mirrors) = (fft.columns / 2, direction == Direction::Forward);
        let (ends, rows) = match direction {
            Direction::Forward => (include_str!("real_rows.wgsl"), input),
            Direction::Inverse => (include_str!("real_spectra.wgsl"), output),
        };
        let block = Block::new(pairs, false, false).mirrors(mirrors);
        let pass = (self.planner.over_block(&block, ends, rows.len() / pairs).await?)
            .count("bins", fft.row_bins())
            .float("scale", fft.scale(direction))
            .reads("input", "vec2f", input)
            .writes("output", "vec2f", output);
        self.add_with_pairs(fft, pass).await
    }

    async fn rfft_rows(&mut self, fft: &Fft, input: &Buffer<f32>, output: &Points) -> Result<()> {
        let rows = |len| Axis::rows(len, Direction::Forward, fft.scale(Direction::Forward));
        if self.fits_a_block(fft) {
            self.whole_rows(fft, Direction::Forward, &input.cast(), output).await?;
        } else if fft.columns.is_multiple_of(2) {
            let tangled = self.scratch(input.len() / 2).await?;
            self.transform(rows(fft.columns / 2), &input.cast(), &tangled).await?;
            let pass = fft.pass("untangle", include_str!("untangle.wgsl"), &tangled, output);
            self.add_with_pairs(fft, pass).await?;
            self.release(tangled);
        } else {
            let (wide, whole) =
                (self.scratch(input.len()).await?, self.scratch(input.len()).await?);
            let widen = Pass::each("widen", WIDEN, input.len());
            self.add(widen.reads("input", "f32", input).writes("output", "vec2f", &wide));
            self.transform(rows(fft.columns), &wide, &whole).await?;
            self.add(fft.pass("drop negative bins", DROP_NEGATIVE, &whole, output));
            [wide, whole].into_iter().for_each(|scratch| self.release(scratch));
        }
        Ok(())
    }

    async fn irfft_rows(&mut self, fft: &Fft, input: &Points, output: &Buffer<f32>) -> Result<()> {
        let rows = |len| Axis::rows(len, Direction::Inverse, fft.scale(Direction::Inverse));
        if self.fits_a_block(fft) {
            self.whole_rows(fft, Direction::Inverse, input, &output.cast()).await?;
        } else if fft.columns.is_multiple_of(2) {
            let tangled = self.scratch(output.len() / 2).await?;
            let pass = fft.pass("tangle", include_str!("tangle.wgsl"), input, &tangled);
            self.add_with_pairs(fft, pass).await?;
            self.transform(rows(fft.columns / 2), &tangled, &output.cast()).await?;
            self.release(tangled);
        } else {
            let (whole, wide) =
                (self.scratch(output.len()).await?, self.scratch(output.len()).await?);
            self.add(fft.pass("mirror bins", include_str!("mirror.wgsl"), input, &whole));
            self.transform(rows(fft.columns), &whole, &wide).await?;
            let narrow = Pass::each("narrow", NARROW, output.len());
            self.add(narrow.reads("input", "vec2f", &wide).writes("output", "f32", output));
            [wide, whole].into_iter().for_each(|scratch| self.release(scratch));
        }
        Ok(())
    }
}
