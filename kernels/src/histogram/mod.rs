//! Counts of values in linear or logarithmic bins, as NumPy's `histogram`.
//!
//! A bin holds its lower edge, and the last also its upper one. Values outside the edges, and NaN,
//! are not counted. Both backends compare each value with the same edges, so the counts are exact.
//!
//! ```
//! use gigaplate_kernels::{Kernels, histogram::Bins};
//!
//! # pollster::block_on(async {
//! let bins = Bins::log(3, 1.0, 1000.0)?;
//! assert_eq!(bins.edges(), [1.0, 10.0, 100.0, 1000.0]);
//! let counts = Kernels::auto().await?.histogram(&bins, &[2.0, 10.0, 50.0, 0.5, f32::NAN]).await?;
//! assert_eq!(counts.value, [1, 2, 0]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod cpu;

use gigaplate_runtime::Buffer;

use crate::call::{Done, Family, Kernels};
use crate::error::{Result, elements, require};
use crate::plan::{Pass, Plan, Planner, THREADS};

/// Past this, the position of a value among the bins no longer fits an `f32`.
const MAX_BINS: usize = 1 << 24;
/// The most bins that a workgroup counts in its own memory. They fill the 16 KiB that every device
/// has.
const MAX_LOCAL_BINS: usize = 4096;
const ITEMS_PER_THREAD: usize = 64;

/// The edges of from 1 to 2²⁴ bins.
#[derive(Debug, Clone, PartialEq)]
pub struct Bins {
    edges: Vec<f32>,
    is_log: bool,
    /// A first guess at a value's bin is its distance from `origin` times `scale`.
    origin: f32,
    scale: f32,
}

impl Bins {
    /// `count` bins of equal width from `min` to `max`.
    pub fn linear(count: usize, min: f64, max: f64) -> Result<Self> {
        Self::new(count, [min, max], false)
    }

    /// `count` bins of equal ratio from `min`, which is above zero, to `max`.
    pub fn log(count: usize, min: f64, max: f64) -> Result<Self> {
        require(min > 0.0, "the least edge of logarithmic bins", min, "above 0")?;
        Self::new(count, [min, max], true)
    }

    fn new(count: usize, range: [f64; 2], is_log: bool) -> Result<Self> {
        require((1..=MAX_BINS).contains(&count), "the number of bins", count, "from 1 to 2^24")?;
        let is_rising = range[0] < range[1] && range.iter().all(|&end| (end as f32).is_finite());
        require(is_rising, "the range of the bins", range, "finite and rising")?;
        let [low, high] = if is_log { range.map(f64::log2) } else { range };
        let step = (high - low) / count as f64;
        let inner = (1..count).map(|nth| nth as f64 * step + low);
        let inner = inner.map(|edge| if is_log { edge.exp2() } else { edge });
        let edges = [range[0]].into_iter().chain(inner).chain([range[1]]);
        // Adding zero turns -0 into +0. The shader compares bits, and would tell the two apart.
        let edges: Vec<_> = edges.map(|edge| edge as f32 + 0.0).collect();
        let are_distinct = edges.is_sorted_by(|a, b| a < b);
        require(
            are_distinct,
            "the number of bins",
            count,
            "few enough that their edges differ as f32",
        )?;
        Ok(Self { edges, is_log, origin: low as f32, scale: step.recip() as f32 })
    }

    /// The edges, in rising order. There is one more than there are bins.
    pub fn edges(&self) -> &[f32] {
        &self.edges
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }
}

impl Kernels {
    /// How many of `values` fall in each bin.
    pub async fn histogram(&self, bins: &Bins, values: &[f32]) -> Result<Done<Vec<u32>>> {
        elements("the input", &[values.len()])?;
        let cpu = || cpu::histogram(bins, values);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.histogram(bins, input, output).await
        };
        self.call_unary(Family::Histogram, values, bins.count(), cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::histogram`]. Each run starts the counts from zero.
    pub async fn histogram(
        &self,
        bins: &Bins,
        values: &Buffer<f32>,
        counts: &Buffer<u32>,
    ) -> Result<Plan> {
        let mut builder = self.unary_builder(values, counts, bins.count())?;
        let groups = values.len().div_ceil(THREADS * ITEMS_PER_THREAD);
        builder.fill(counts, 0);
        builder.add(
            Pass::groups("histogram", include_str!("histogram.wgsl"), groups)
                .cost(THREADS * ITEMS_PER_THREAD * 64)
                .constant("ITEMS_PER_THREAD", ITEMS_PER_THREAD)
                .constant(
                    "LOCAL_BINS",
                    bins.count().next_power_of_two().clamp(THREADS, MAX_LOCAL_BINS),
                )
                .flag("IS_LOG", bins.is_log)
                .count("len", values.len())
                .count("bins", bins.count())
                .float("origin", bins.origin)
                .float("scale", bins.scale)
                .reads("values", "u32", values)
                .reads("edges", "u32", &self.gpu().buffer_from("edges", &bins.edges).await?)
                .writes("counts", "atomic<u32>", counts),
        );
        builder.build().await
    }
}
