//! The passes of k-means++ seeding and of a Lloyd iteration. The binning kernel computes the means.

use gigaplate_runtime::Buffer;

use super::{KMeans, NO_CLUSTER};
use crate::binning::{Bin, Binning};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, THREADS};
use crate::reduce::Reduction;

/// How many coordinates of centres one pass visits, which bounds a thread's loops.
const COORDINATES_PER_PASS: usize = 1 << 14;
/// A quad is four coordinates. A thread keeps at most this many quads of its points in registers.
const MAX_QUADS_IN_REGISTERS: usize = 16;
/// A workgroup keeps this many quads of the centres in its memory.
const QUADS_PER_TILE: usize = 1 << 10;
const MAX_POINTS_PER_THREAD: usize = 4;
const SCORES_PER_THREAD: usize = 16;

const MOVE_CENTRES: &str = "fn each(i: u32) { if bins[i][2] > 0u { centres[i] = bins[i][1]; } }";

pub(super) struct Buffers<'a> {
    kmeans: &'a KMeans,
    points: &'a Buffer<f32>,
    centres: &'a Buffer<f32>,
    labels: &'a Buffer<u32>,
    distances: Buffer<f32>,
    /// The best score of each workgroup, and its point.
    candidates: Buffer<[u32; 2]>,
    /// How many centres the seeding has chosen so far.
    chosen: Buffer<u32>,
    bins: Buffer<Bin>,
}

impl<'a> Buffers<'a> {
    pub async fn new(
        builder: &mut PlanBuilder<'_>,
        kmeans: &'a KMeans,
        points: &'a Buffer<f32>,
        centres: &'a Buffer<f32>,
        labels: &'a Buffer<u32>,
    ) -> Result<Self> {
        let distances = builder.scratch(labels.len()).await?;
        let candidates =
            builder.scratch(labels.len().div_ceil(THREADS * SCORES_PER_THREAD)).await?;
        let (chosen, bins) = (builder.scratch(1).await?, builder.scratch(centres.len()).await?);
        Ok(Self { kmeans, points, centres, labels, distances, candidates, chosen, bins })
    }

    pub fn seed_centres(&self, builder: &mut PlanBuilder<'_>) {
        builder.fill(&self.chosen, 0);
        builder.add(self.over_points("k-means init", include_str!("init.wgsl"), 1));
        builder.repeat(1);
        self.set_centre_to_best_point(builder, true);
        builder.add(self.assign(true, 0, 1).checked());
        builder.repeat(self.kmeans.clusters);
    }

    pub async fn iterate(
        &self,
        builder: &mut PlanBuilder<'_>,
        inertia: &Buffer<f32>,
    ) -> Result<()> {
        let KMeans { clusters, dimensions, iterations, .. } = *self.kmeans;
        self.assign_all(builder);
        builder
            .binning(
                &Binning::new(clusters).columns(dimensions),
                self.labels,
                self.points,
                &self.bins,
            )
            .await?;
        let pass = Pass::each("k-means move", MOVE_CENTRES, self.centres.len());
        builder.add(pass.reads("bins", "array<u32, 3>", &self.bins).writes(
            "centres",
            "u32",
            self.centres,
        ));
        self.set_centre_to_best_point(builder, false);
        builder.repeat(iterations);
        self.assign_all(builder);
        builder.reduce(Reduction::Sum, &self.distances, inertia, 0).await
    }

    fn with_constants(&self, pass: Pass) -> Pass {
        pass.constant("NO_CLUSTER", NO_CLUSTER as usize)
            .constant("DIMENSIONS", self.kmeans.dimensions)
    }

    fn with_points(&self, pass: Pass) -> Pass {
        self.with_constants(pass)
            .include(include_str!("coordinates.wgsl"))
            .reads("points", "f32", self.points)
            .reads("centres", "f32", self.centres)
            .writes("labels", "u32", self.labels)
            .writes("distances", "f32", &self.distances)
    }

    fn over_points(&self, label: &'static str, wgsl: &str, centres: usize) -> Pass {
        let cost = 2 * centres * self.kmeans.dimensions;
        self.with_points(Pass::each_with_cost(label, wgsl, self.labels.len(), cost))
    }

    fn assign(&self, is_seeding: bool, first: usize, count: usize) -> Pass {
        self.over_points("k-means nearest", include_str!("assign.wgsl"), count)
            .flag("IS_SEEDING", is_seeding)
            .count("first", first)
            .count("count", count)
            .reads("chosen", "u32", &self.chosen)
    }

    /// A faster [`Self::assign`], for points of at most [`MAX_QUADS_IN_REGISTERS`] quads.
    fn assign_tiled(&self, first: usize, count: usize) -> Pass {
        let (points, quads) = (self.labels.len(), self.kmeans.dimensions.div_ceil(4));
        let points_per_thread = (MAX_QUADS_IN_REGISTERS / quads).min(MAX_POINTS_PER_THREAD);
        let (wgsl, groups) =
            (include_str!("assign_tiled.wgsl"), points.div_ceil(THREADS * points_per_thread));
        self.with_points(Pass::groups("k-means nearest", wgsl, groups))
            .cost(THREADS * points_per_thread * count * quads * 8)
            .constant("TILE", QUADS_PER_TILE)
            .constant("QUADS", quads)
            .constant("POINTS_PER_THREAD", points_per_thread)
            .count("points", points)
            .count("first", first)
            .count("count", count)
    }

    fn assign_all(&self, builder: &mut PlanBuilder<'_>) {
        let KMeans { clusters, dimensions, .. } = *self.kmeans;
        let quads = dimensions.div_ceil(4);
        let fits_registers = quads <= MAX_QUADS_IN_REGISTERS;
        let centres_per_pass = if fits_registers {
            QUADS_PER_TILE / quads
        } else {
            COORDINATES_PER_PASS.div_ceil(dimensions)
        };
        for first in (0..clusters).step_by(centres_per_pass) {
            let count = centres_per_pass.min(clusters - first);
            builder.add(if fits_registers {
                self.assign_tiled(first, count)
            } else {
                self.assign(false, first, count)
            });
        }
    }

    /// Copies the point with the highest score to a centre: to the next one during seeding, and
    /// otherwise to the first whose cluster is empty.
    fn set_centre_to_best_point(&self, builder: &mut PlanBuilder<'_>, is_seeding: bool) {
        let pass = |label, wgsl, groups| {
            self.with_constants(Pass::groups(label, wgsl, groups))
                .include(include_str!("argmax.wgsl"))
                .flag("IS_SEEDING", is_seeding)
                .writes("chosen", "u32", &self.chosen)
                .writes("candidates", "vec2u", &self.candidates)
        };
        builder.add(
            pass("k-means candidates", include_str!("candidates.wgsl"), self.candidates.len())
                .constant("SCORES_PER_THREAD", SCORES_PER_THREAD)
                .count("points", self.labels.len())
                .word("seed", self.kmeans.seed)
                .reads("labels", "u32", self.labels)
                .reads("distances", "f32", &self.distances),
        );
        builder.add(
            pass("k-means set centre", include_str!("set_centre.wgsl"), 1)
                .checked()
                .count("candidates", self.candidates.len())
                .count("clusters", self.kmeans.clusters)
                .reads("bins", "array<u32, 3>", &self.bins)
                .reads("points", "u32", self.points)
                .writes("centres", "u32", self.centres),
        );
    }
}
