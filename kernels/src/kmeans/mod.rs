//! Lloyd's k-means in any dimension, from a seeded k-means++ start.
//!
//! In each iteration every point joins its nearest centre, the first of equals, and every centre
//! moves to the mean of its points. The first centre with no points moves to the point that is
//! farthest from its own. A point that is not finite has the label [`NO_CLUSTER`].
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

use crate::call::Trip;
use crate::error::{check_len, require, whole_rows};
use crate::{Buffer, Done, Family, Kernels, Plan, Planner, Result};

/// The label of a point with a coordinate that is not finite.
pub const NO_CLUSTER: u32 = u32::MAX;

/// Both bound a thread's loops.
const MAX_DIMENSIONS: usize = 1 << 16;
const MAX_CLUSTERS: usize = 1 << 20;
/// A call on the GPU looks this often at whether the centres have settled.
const ITERATIONS_A_LOOK: usize = 8;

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

    /// The number of points.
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
}

/// A clustering.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// The coordinates of each centre.
    pub centres: Vec<f32>,
    /// The nearest of them to each point.
    pub labels: Vec<u32>,
    /// The sum of the squared distances to those.
    pub inertia: f32,
}

impl Kernels {
    /// Clusters `points`, whose coordinates come one point after another.
    pub async fn kmeans(&self, kmeans: &KMeans, points: &[f32]) -> Result<Done<Clusters>> {
        let count = kmeans.check(points.len())?;
        let gpu = async |trip: &mut Trip| {
            let (points, labels) = (trip.input(points).await?, trip.output(count).await?);
            let centres = trip.output(kmeans.clusters * kmeans.dimensions).await?;
            let inertia = trip.output(1).await?;
            trip.run(trip.planner().kmeans_start(kmeans, &points, &centres).await?).await?;
            let (mut left, mut found) = (kmeans.iterations, Vec::new());
            loop {
                let round = kmeans.iterations(left.min(ITERATIONS_A_LOOK));
                trip.run(
                    trip.planner().kmeans(&round, &points, &centres, &labels, &inertia).await?,
                )
                .await?;
                left -= round.iterations;
                let before = std::mem::replace(&mut found, trip.read(&centres).await?);
                if left == 0 || before == found {
                    let (labels, inertia) =
                        (trip.read(&labels).await?, trip.read(&inertia).await?[0]);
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
        check_len("the array of centres", centres.len(), kmeans.clusters * kmeans.dimensions)?;
        let mut draft = self.draft_map(points, centres)?;
        let labels = draft.scratch(count).await?;
        gpu::Buffers::new(&mut draft, kmeans, points, centres, &labels).await?.start(&mut draft);
        draft.finish().await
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
        check_len("the array of centres", centres.len(), kmeans.clusters * kmeans.dimensions)?;
        check_len("the inertia", inertia.len(), 1)?;
        let outputs = [
            ("the array of centres", centres.cast()),
            ("the array of labels", labels.cast()),
            ("the inertia", inertia.cast()),
        ];
        let mut draft = self.draft(&[points.cast()], &outputs)?;
        let buffers = gpu::Buffers::new(&mut draft, kmeans, points, centres, labels).await?;
        buffers.iterate(&mut draft, inertia).await?;
        draft.finish().await
    }
}
