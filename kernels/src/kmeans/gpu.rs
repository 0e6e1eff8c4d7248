//! The passes of the start and of an iteration. The means come from the binning kernel.

use super::{KMeans, NO_CLUSTER};
use crate::binning::{Bin, Binning};
use crate::plan::{Draft, Pass, THREADS};
use crate::reduce::Reduction;
use crate::{Buffer, Result};

/// How many coordinates of centres one pass visits, which bounds a thread's loops.
const COORDINATES_A_PASS: usize = 1 << 14;
/// In fours of coordinates: what a thread keeps of its points, and a workgroup of the centres.
const QUADS_HELD: usize = 16;
const QUADS_A_TILE: usize = 1 << 10;
const MOST_POINTS_HELD: usize = 4;
const ENTRANTS_A_THREAD: usize = 16;

const MOVE: &str = "fn each(i: u32) { if bins[i][2] > 0u { centres[i] = bins[i][1]; } }";

pub(super) struct Buffers<'a> {
    kmeans: &'a KMeans,
    points: &'a Buffer<f32>,
    centres: &'a Buffer<f32>,
    labels: &'a Buffer<u32>,
    distances: Buffer<f32>,
    /// The best score of each workgroup, and its point.
    leaders: Buffer<[u32; 2]>,
    /// How many centres the start has chosen.
    chosen: Buffer<u32>,
    bins: Buffer<Bin>,
}

impl<'a> Buffers<'a> {
    pub async fn new(
        draft: &mut Draft<'_>,
        kmeans: &'a KMeans,
        points: &'a Buffer<f32>,
        centres: &'a Buffer<f32>,
        labels: &'a Buffer<u32>,
    ) -> Result<Self> {
        let distances = draft.scratch(labels.len()).await?;
        let leaders = draft.scratch(labels.len().div_ceil(THREADS * ENTRANTS_A_THREAD)).await?;
        let (chosen, bins) = (draft.scratch(1).await?, draft.scratch(centres.len()).await?);
        Ok(Self { kmeans, points, centres, labels, distances, leaders, chosen, bins })
    }

    pub fn start(&self, draft: &mut Draft<'_>) {
        draft.fill(&self.chosen, 0);
        draft.add(self.over_points("k-means entry", include_str!("enter.wgsl"), 1));
        draft.repeat(1);
        self.move_a_centre_to_the_best_point(draft, true);
        draft.add(self.offer(true, 0, 1).checked());
        draft.repeat(self.kmeans.clusters);
    }

    pub async fn iterate(&self, draft: &mut Draft<'_>, inertia: &Buffer<f32>) -> Result<()> {
        let KMeans { clusters, dimensions, iterations, .. } = *self.kmeans;
        self.offer_all(draft);
        draft
            .binning(
                &Binning::new(clusters).columns(dimensions),
                self.labels,
                self.points,
                &self.bins,
            )
            .await?;
        let pass = Pass::each("k-means move", MOVE, self.centres.len());
        draft.add(pass.reads("bins", "array<u32, 3>", &self.bins).writes(
            "centres",
            "u32",
            self.centres,
        ));
        self.move_a_centre_to_the_best_point(draft, false);
        draft.repeat(iterations);
        self.offer_all(draft);
        draft.reduce(Reduction::Sum, &self.distances, inertia, 0).await
    }

    fn common(&self, pass: Pass) -> Pass {
        pass.constant("NO_CLUSTER", NO_CLUSTER as usize)
            .constant("DIMENSIONS", self.kmeans.dimensions)
    }

    fn with_points(&self, pass: Pass) -> Pass {
        self.common(pass)
            .include(include_str!("coordinates.wgsl"))
            .reads("points", "f32", self.points)
            .reads("centres", "f32", self.centres)
            .writes("labels", "u32", self.labels)
            .writes("distances", "f32", &self.distances)
    }

    fn over_points(&self, label: &'static str, wgsl: &str, centres: usize) -> Pass {
        let cost = 2 * centres * self.kmeans.dimensions;
        self.with_points(Pass::each_costing(label, wgsl, self.labels.len(), cost))
    }

    fn offer(&self, is_starting: bool, first: usize, count: usize) -> Pass {
        self.over_points("k-means nearest", include_str!("offer.wgsl"), count)
            .flag("IS_STARTING", is_starting)
            .count("first", first)
            .count("count", count)
            .reads("chosen", "u32", &self.chosen)
    }

    /// The same, and faster, for points of at most [`QUADS_HELD`].
    fn offer_tile(&self, first: usize, count: usize) -> Pass {
        let (points, quads) = (self.labels.len(), self.kmeans.dimensions.div_ceil(4));
        let each = (QUADS_HELD / quads).min(MOST_POINTS_HELD);
        let (wgsl, groups) = (include_str!("nearest.wgsl"), points.div_ceil(THREADS * each));
        self.with_points(Pass::groups("k-means nearest", wgsl, groups))
            .cost(THREADS * each * count * quads * 8)
            .constant("TILE", QUADS_A_TILE)
            .constant("QUADS", quads)
            .constant("POINTS_A_THREAD", each)
            .count("points", points)
            .count("first", first)
            .count("count", count)
    }

    fn offer_all(&self, draft: &mut Draft<'_>) {
        let KMeans { clusters, dimensions, .. } = *self.kmeans;
        let quads = dimensions.div_ceil(4);
        let is_held = quads <= QUADS_HELD;
        let most =
            if is_held { QUADS_A_TILE / quads } else { COORDINATES_A_PASS.div_ceil(dimensions) };
        for first in (0..clusters).step_by(most) {
            let count = most.min(clusters - first);
            draft.add(if is_held {
                self.offer_tile(first, count)
            } else {
                self.offer(false, first, count)
            });
        }
    }

    /// At the start that is the next centre, and later the first with no points.
    fn move_a_centre_to_the_best_point(&self, draft: &mut Draft<'_>, is_starting: bool) {
        let pass = |label, wgsl, groups| {
            self.common(Pass::groups(label, wgsl, groups))
                .include(include_str!("best.wgsl"))
                .flag("IS_STARTING", is_starting)
                .writes("chosen", "u32", &self.chosen)
                .writes("leaders", "vec2u", &self.leaders)
        };
        draft.add(
            pass("k-means race", include_str!("race.wgsl"), self.leaders.len())
                .constant("ENTRANTS_A_THREAD", ENTRANTS_A_THREAD)
                .count("points", self.labels.len())
                .word("seed", self.kmeans.seed)
                .reads("labels", "u32", self.labels)
                .reads("distances", "f32", &self.distances),
        );
        draft.add(
            pass("k-means place", include_str!("place.wgsl"), 1)
                .checked()
                .count("leaders", self.leaders.len())
                .count("clusters", self.kmeans.clusters)
                .reads("bins", "array<u32, 3>", &self.bins)
                .reads("points", "u32", self.points)
                .writes("centres", "u32", self.centres),
        );
    }
}
