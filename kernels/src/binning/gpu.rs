//! Two passes over the values, each into three words per bin. The first finds each bin's largest
//! magnitude, which sets its fixed-point scale, and the second sums at that scale.
//!
//! The words are stored as three planes, so that reading one word of many bins touches few cache
//! lines.

use gigaplate_runtime::Buffer;

use super::{Bin, Binning};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, THREADS};

/// Large enough to amortise merging a workgroup's local bins into the global ones.
const VALUES_PER_GROUP: usize = 64 * THREADS;
/// The most bins kept in workgroup memory. With more, too few workgroups run at once.
const MAX_LOCAL_BINS: usize = 1 << 10;

impl PlanBuilder<'_> {
    pub async fn binning(
        &mut self,
        shape: &Binning,
        keys: &Buffer<u32>,
        values: &Buffer<f32>,
        bins: &Buffer<Bin>,
    ) -> Result<()> {
        let stats = self.scratch::<[u32; 3]>(bins.len()).await?;
        let sums = self.scratch::<[u32; 3]>(bins.len()).await?;
        let local_bins = bins.len().next_power_of_two().clamp(THREADS, MAX_LOCAL_BINS);
        let accumulate = |label, wgsl, totals| {
            Pass::groups(label, wgsl, values.len().div_ceil(VALUES_PER_GROUP))
                .include(include_str!("accumulate.wgsl"))
                .checked()
                .cost(VALUES_PER_GROUP * 256)
                .constant("LOCAL_BINS", local_bins)
                .constant("COLUMNS", shape.columns)
                .flag("ARE_ALL_LOCAL", bins.len() <= local_bins)
                .constant("VALUES_PER_GROUP", VALUES_PER_GROUP)
                .count("len", values.len())
                .count("keys", shape.keys)
                .count("bins", bins.len())
                .reads("keys", "u32", keys)
                .reads("values", "u32", values)
                .writes("totals", "atomic<u32>", totals)
        };
        let with_stats = |pass: Pass| {
            pass.include(include_str!("fixed_point.wgsl")).reads("stats", "u32", &stats)
        };
        self.fill(&stats, 0);
        self.fill(&sums, 0);
        self.add(accumulate("bin stats", include_str!("stats.wgsl"), &stats));
        self.add(with_stats(accumulate("sum bins", include_str!("sum.wgsl"), &sums)));
        self.add(
            with_stats(Pass::each("finish bins", include_str!("finish.wgsl"), bins.len()))
                .reads("sums", "u32", &sums)
                .writes("bins", "array<u32, 3>", bins),
        );
        Ok(())
    }
}
