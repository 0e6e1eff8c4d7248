//! Lloyd's k-means in any dimension, from a seeded k-means++ start.
//!
//! In each iteration every point joins its nearest centre, the first one on a tie, and every centre
//! moves to the mean of its points. The first centre with no points moves to the point that is
//! farthest from its own centre. A point that is not finite has the label [`NO_CLUSTER`].
//!
//! A seed draws the same numbers on both backends, so their results differ only where rounding
//! decides a near tie.
//!
//! ```
//! use gigaplate_kernels::{Kernels, kmeans::KMeans};
//!
//! # pollster::block_on(async {
//! let points = [0.0, 0.0, 0.0, 2.0, 90.0, 0.0, 90.0, 2.0];
//! let found = Kernels::auto().await?.kmeans(&KMeans::new(2, 2).seed(7), &points).await?.value;
//! assert!(found.labels[0] == found.labels[1] && found.labels[1] != found.labels[2]);
//! assert_eq!(found.inertia, 4.0);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod cpu;
mod gpu;

use gigaplate_runtime::Buffer;

use crate::call::{Done, Family, GpuCall, Kernels};
use crate::error::{Result, check_len, require, whole_rows};
use crate::plan::{Plan, Planner};

/// The label of a point with a coordinate that is not finite.
pub const NO_CLUSTER: u32 = u32::MAX;

/// These two limits bound the length of a shader's loops.
const MAX_DIMENSIONS: usize = 1 << 16;
const MAX_CLUSTERS: usize = 1 << 20;
/// A call on the GPU checks for convergence after this many iterations.
const ITERATIONS_PER_CHECK: usize = 8;

/// The shape of a clustering.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct KMeans {
    clusters: usize,
    dimensions: usize,
    iterations: usize,
    seed: u32,
}

impl KMeans {
    /// Up to 2²⁰ clusters of points of up to 2¹⁶ dimensions, with 100 iterations and seed 0.
    pub fn new(clusters: usize, dimensions: usize) -> Self {
        Self { clusters, dimensions, iterations: 100, seed: 0 }
    }

    /// The number of iterations. [`Kernels::kmeans`] stops sooner once more would change nothing.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Decides the starting centres.
    #[must_use]
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Checks the shape against the number of coordinates, and returns the number of points.
    fn check(&self, coordinates: usize) -> Result<usize> {
        let Self { clusters, dimensions, .. } = *self;
        require(
            (1..=MAX_DIMENSIONS).contains(&dimensions),
            "the dimension",
            dimensions,
            "from 1 to 2^16",
        )?;
        let points = whole_rows("the array of points", coordinates, dimensions)?;
        let fits = (1..=MAX_CLUSTERS.min(points)).contains(&clusters);
        require(
            fits,
            "the number of clusters",
            clusters,
            "from 1 to the number of points, and at most 2^20",
        )?;
        Ok(points)
    }

    fn check_centres(&self, centres: &Buffer<f32>) -> Result<()> {
        check_len("the array of centres", centres.len(), self.clusters * self.dimensions)
    }
}

/// A clustering.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// The coordinates of each centre.
    pub centres: Vec<f32>,
    /// The index of each point's nearest centre.
    pub labels: Vec<u32>,
    /// The sum of the squared distances from the points to their centres.
    pub inertia: f32,
}

impl Kernels {
    /// Clusters `points`, whose coordinates come one point after another.
    pub async fn kmeans(&self, kmeans: &KMeans, points: &[f32]) -> Result<Done<Clusters>> {
        let count = kmeans.check(points.len())?;
        let gpu = async |call: &mut GpuCall| {
            let (points, labels) = (call.input(points).await?, call.output(count).await?);
            let centres = call.output(kmeans.clusters * kmeans.dimensions).await?;
            let inertia = call.output(1).await?;
            call.run(call.planner().kmeans_start(kmeans, &points, &centres).await?).await?;
            let (mut left, mut found) = (kmeans.iterations, Vec::new());
            loop {
                let round = kmeans.iterations(left.min(ITERATIONS_PER_CHECK));
                call.run(
                    call.planner().kmeans(&round, &points, &centres, &labels, &inertia).await?,
                )
                .await?;
                left -= round.iterations;
                let before = std::mem::replace(&mut found, call.read(&centres).await?);
                if left == 0 || before == found {
                    let (labels, inertia) =
                        (call.read(&labels).await?, call.read(&inertia).await?[0]);
                    return Ok(Clusters { centres: found, labels, inertia });
                }
            }
        };
        let work = [points.len(), kmeans.clusters];
        self.call(Family::KMeans, &work, || Ok(cpu::cluster(kmeans, points)), gpu).await
    }
}

impl Planner {
    /// Plans the choice of starting centres by k-means++.
    pub async fn kmeans_start(
        &self,
        kmeans: &KMeans,
        points: &Buffer<f32>,
        centres: &Buffer<f32>,
    ) -> Result<Plan> {
        let count = kmeans.check(points.len())?;
        kmeans.check_centres(centres)?;
        let mut builder = self.builder(&[points.cast()], &[("the output", centres.cast())])?;
        let labels = builder.scratch(count).await?;
        gpu::Buffers::new(&mut builder, kmeans, points, centres, &labels)
            .await?
            .seed_centres(&mut builder);
        builder.build().await
    }

    /// Plans all the iterations, from whatever `centres` holds. `inertia` has one element.
    pub async fn kmeans(
        &self,
        kmeans: &KMeans,
        points: &Buffer<f32>,
        centres: &Buffer<f32>,
        labels: &Buffer<u32>,
        inertia: &Buffer<f32>,
    ) -> Result<Plan> {
        check_len("the array of labels", labels.len(), kmeans.check(points.len())?)?;
        kmeans.check_centres(centres)?;
        check_len("the inertia", inertia.len(), 1)?;
        let outputs = [
            ("the array of centres", centres.cast()),
            ("the array of labels", labels.cast()),
            ("the inertia", inertia.cast()),
        ];
        let mut builder = self.builder(&[points.cast()], &outputs)?;
        let buffers = gpu::Buffers::new(&mut builder, kmeans, points, centres, labels).await?;
        buffers.iterate(&mut builder, inertia).await?;
        builder.build().await
    }
}
