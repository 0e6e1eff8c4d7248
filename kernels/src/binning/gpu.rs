//! Two sweeps, each into three words a bin: one finds the scale, and one adds on it.

use super::{Bin, Binning};
use crate::plan::{Draft, Pass, THREADS};
use crate::{Buffer, Result};

const ITEMS_A_THREAD: usize = 64;

impl Draft<'_> {
    pub async fn binning(
        &mut self,
        shape: &Binning,
        keys: &Buffer<u32>,
        values: &Buffer<f32>,
        bins: &Buffer<Bin>,
    ) -> Result<()> {
        let survey = self.scratch::<[u32; 3]>(bins.len()).await?;
        let sums = self.scratch::<[u32; 3]>(bins.len()).await?;
        let sweep = |label, wgsl, tallies| {
            Pass::groups(label, wgsl, values.len().div_ceil(THREADS * ITEMS_A_THREAD))
                .include(include_str!("sweep.wgsl"))
                .checked()
                .cost(THREADS * ITEMS_A_THREAD * 256)
                .constant("ITEMS_A_THREAD", ITEMS_A_THREAD)
                .count("len", values.len())
                .count("keys", shape.keys)
                .count("columns", shape.columns)
                .reads("keys", "u32", keys)
                .reads("values", "u32", values)
                .writes("tallies", "atomic<u32>", tallies)
        };
        let with_scale = |pass: Pass| {
            pass.include(include_str!("scale.wgsl")).reads("survey", "array<u32, 3>", &survey)
        };
        self.fill(&survey, 0);
        self.fill(&sums, 0);
        self.add(sweep("survey bins", include_str!("survey.wgsl"), &survey));
        self.add(with_scale(sweep("sum bins", include_str!("sum.wgsl"), &sums)));
        self.add(
            with_scale(Pass::each("finish bins", include_str!("finish.wgsl"), bins.len()))
                .reads("sums", "array<u32, 3>", &sums)
                .writes("bins", "array<u32, 3>", bins),
        );
        Ok(())
    }
}
