//! One point at random from each of as many even runs as the budget allows. That keeps the order
//! and the density, and no pattern in the order can alias.

use rayon::prelude::*;

use super::{POINTS_A_TASK, Point};
use crate::error::{elements, require};
use crate::plan::Pass;
use crate::random::draw;
use crate::{Buffer, Done, Family, Kernels, Plan, Planner, Result};

/// The length of a run, as its whole part and its fraction in 32 bits.
fn run_length(points: usize, kept: usize) -> [u32; 2] {
    let length = ((points as u64) << 32) / kept.max(1) as u64;
    [(length >> 32) as u32, length as u32]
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
        let [whole, fraction] = run_length(points.len(), kept);
        let start = |run: u32| match run as usize == kept {
            true => points.len() as u32,
            false => run * whole + ((u64::from(run) * u64::from(fraction)) >> 32) as u32,
        };
        let pick =
            |run| points[(start(run) + draw(seed, run) % (start(run + 1) - start(run))) as usize];
        let cpu =
            || (0..kept as u32).into_par_iter().with_min_len(POINTS_A_TASK).map(pick).collect();
        let shape = (points, kept);
        self.map(Family::Points, shape, cpu, async |p, i, o| p.downsample(seed, i, o).await).await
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
        let mut draft = self.draft_map(points, kept)?;
        let [whole, fraction] = run_length(points.len(), kept.len());
        draft.add(
            Pass::each("downsample", include_str!("downsample.wgsl"), kept.len())
                .word("seed", seed)
                .word("whole", whole)
                .word("fraction", fraction)
                .count("points", points.len())
                .reads("points", "array<u32, 3>", points)
                .writes("kept", "array<u32, 3>", kept),
        );
        draft.finish().await
    }
}
