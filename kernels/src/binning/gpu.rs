//! Two sweeps, each into three words a bin: one finds the scale, and one adds on it.
//! Every bin's first word comes before any second one, so that lookups touch few cache lines.

use super::{Bin, Binning};
use crate::plan::{Draft, Pass, THREADS};
use crate::{Buffer, Result};

/// Enough to pay for merging a workgroup's own bins.
const VALUES_A_GROUP: usize = 64 * THREADS;
/// With more, too few workgroups run at once.
const MOST_NEAR_BINS: usize = 1 << 10;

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
        let near_bins = bins.len().next_power_of_two().clamp(THREADS, MOST_NEAR_BINS);
        let sweep = |label, wgsl, tallies| {
            Pass::groups(label, wgsl, values.len().div_ceil(VALUES_A_GROUP))
                .include(include_str!("sweep.wgsl"))
                .checked()
                .cost(VALUES_A_GROUP * 256)
                .constant("NEAR_BINS", near_bins)
                .constant("COLUMNS", shape.columns)
                .flag("ARE_ALL_NEAR", bins.len() <= near_bins)
                .constant("VALUES_A_GROUP", VALUES_A_GROUP)
                .count("len", values.len())
                .count("keys", shape.keys)
                .count("bins", bins.len())
                .reads("keys", "u32", keys)
                .reads("values", "u32", values)
                .writes("tallies", "atomic<u32>", tallies)
        };
        let with_scale =
            |pass: Pass| pass.include(include_str!("scale.wgsl")).reads("survey", "u32", &survey);
        self.fill(&survey, 0);
        self.fill(&sums, 0);
        self.add(sweep("survey bins", include_str!("survey.wgsl"), &survey));
        self.add(with_scale(sweep("sum bins", include_str!("sum.wgsl"), &sums)));
        self.add(
            with_scale(Pass::each("finish bins", include_str!("finish.wgsl"), bins.len()))
                .reads("sums", "u32", &sums)
                .writes("bins", "array<u32, 3>", bins),
        );
        Ok(())
    }
}
