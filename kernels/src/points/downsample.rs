//! Stratified sampling: the points are cut into equal runs, and one is taken at random from each.
//! That keeps their order and density, and does not alias with any pattern in the order.

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use super::{POINTS_PER_TASK, Point};
use crate::call::{Done, Family, Kernels};
use crate::error::{Result, elements, require};
use crate::plan::{Pass, Plan, Planner};
use crate::random::random_bits;

/// The length of a run in 32.32 fixed point, as its whole part and its fraction.
fn run_length(points: usize, kept: usize) -> [u32; 2] {
    let length = ((points as u64) << 32) / kept.max(1) as u64;
    [(length >> 32) as u32, length as u32]
}

fn downsample_on_cpu(points: &[Point], kept: usize, seed: u32) -> Vec<Point> {
    let [whole, fraction] = run_length(points.len(), kept);
    let start = |run: u32| match run as usize == kept {
        true => points.len() as u32,
        false => run * whole + ((u64::from(run) * u64::from(fraction)) >> 32) as u32,
    };
    let pick = |run| {
        points[(start(run) + random_bits(seed, run) % (start(run + 1) - start(run))) as usize]
    };
    (0..kept as u32).into_par_iter().with_min_len(POINTS_PER_TASK).map(pick).collect()
}

impl Kernels {
    /// `budget` of the points, in order, or all if there are no more. The seed decides which.
    pub async fn downsample(
        &self,
        points: &[Point],
        budget: usize,
        seed: u32,
    ) -> Result<Done<Vec<Point>>> {
        let kept = budget.min(elements("the input", &[points.len()])?);
        let cpu = || downsample_on_cpu(points, kept, seed);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.downsample(seed, input, output).await
        };
        self.call_unary(Family::Points, points, kept, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::downsample`], with the length of `kept` as the budget.
    pub async fn downsample(
        &self,
        seed: u32,
        points: &Buffer<Point>,
        kept: &Buffer<Point>,
    ) -> Result<Plan> {
        let fits = kept.len() <= points.len();
        require(fits, "the length of the output", kept.len(), "at most the number of points")?;
        let mut builder = self.builder(&[points.cast()], &[("the output", kept.cast())])?;
        let [whole, fraction] = run_length(points.len(), kept.len());
        builder.add(
            Pass::each("downsample", include_str!("downsample.wgsl"), kept.len())
                .word("seed", seed)
                .word("whole", whole)
                .word("fraction", fraction)
                .count("points", points.len())
                .reads("points", "array<u32, 3>", points)
                .writes("kept", "array<u32, 3>", kept),
        );
        builder.build().await
    }
}
