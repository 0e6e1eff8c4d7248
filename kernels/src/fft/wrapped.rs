//! Transforms that wrap a forward complex one of the same length: cosine and sine transforms, and
//! real ones that cannot be packed.
//!
//! Each is a WGSL file with `read_point`, which gives a point of the complex transform's input,
//! and `write_point`, which takes a point of its output. Where a line fits one block, that makes
//! one pass. Otherwise each has a pass of its own.

use gigaplate_runtime::Buffer;

use super::Direction;
use super::shape::{Axis, Cosine};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder};

const READ: &str = "fn each(i: u32) { points[i] = read_point(line_of(i), point_of(i)); }";
const WRITE: &str = "fn each(i: u32) { write_point(line_of(i), point_of(i), points[i]); }";

impl PlanBuilder<'_> {
    pub(super) async fn cosine(
        &mut self,
        axis: Axis,
        Cosine { is_sine, first_weight }: Cosine,
        input: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<()> {
        let wgsl = match axis.direction {
            Direction::Forward => include_str!("cosine_2.wgsl"),
            Direction::Inverse => include_str!("cosine_3.wgsl"),
        };
        let roots = self.planner.roots(4 * axis.len).await?;
        let complete = |pass: Pass| {
            (roots.give_to(pass).include(wgsl).include(include_str!("cosine.wgsl")))
                .word("is_sine", is_sine.into())
                .float("first_weight", first_weight)
                .reads("input", "f32", input)
                .writes("output", "f32", output)
        };
        self.wrapped(axis, input.len(), complete).await
    }

    pub(super) async fn unpacked_real(
        &mut self,
        axis: Axis,
        input: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<()> {
        let (wgsl, [from, to], samples) = match axis.direction {
            Direction::Forward => (include_str!("to_bins.wgsl"), ["f32", "vec2f"], input),
            Direction::Inverse => (include_str!("from_bins.wgsl"), ["vec2f", "f32"], output),
        };
        let complete = |pass: Pass| {
            let pass = pass.include(wgsl).count("bins", axis.bins());
            pass.reads("input", from, input).writes("output", to, output)
        };
        self.wrapped(axis, samples.len(), complete).await
    }

    /// `complete` gives a pass the two functions, and all that they use. All the lines together
    /// have `points` points.
    async fn wrapped(
        &mut self,
        axis: Axis,
        points: usize,
        complete: impl Fn(Pass) -> Pass,
    ) -> Result<()> {
        let is_strided = axis.stride > 1;
        let complete = |pass: Pass| {
            (complete(pass).include(include_str!("lines.wgsl")))
                .flag("IS_STRIDED", is_strided)
                .count("len", axis.len)
                .count("stride", axis.stride)
                .float("scale", axis.scale)
        };
        if self.planner.blocks(axis.len, is_strided) == Some(vec![axis.len]) {
            let (block, io_wgsl) = (
                self.planner.block(axis.len, is_strided, is_strided),
                include_str!("wrapped.wgsl"),
            );
            self.add(complete(self.planner.block_pass(&block, io_wgsl, points / axis.len).await?));
            return Ok(());
        }
        let (signals, spectra) = (self.scratch(points).await?, self.scratch(points).await?);
        let read = Pass::each("before a transform", READ, points);
        self.add(complete(read).writes("points", "vec2f", &signals));
        let forward = Axis { direction: Direction::Forward, scale: 1.0, ..axis };
        self.transform(forward, &signals, &spectra).await?;
        let write = Pass::each("after a transform", WRITE, points);
        self.add(complete(write).reads("points", "vec2f", &spectra));
        [signals, spectra].into_iter().for_each(|scratch| self.release(scratch));
        Ok(())
    }
}
