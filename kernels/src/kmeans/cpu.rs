//! K-means++ seeding and Lloyd's iterations, in parallel over the points.

use rayon::prelude::*;

use super::{Clusters, KMeans, NO_CLUSTER};
use crate::binning::{Binning, binning};
use crate::random::random_bits;
use crate::reduce::sum;

/// Fewer multiplications than this are not worth another thread.
const WORK_PER_TASK: usize = 1 << 15;

/// Each point's nearest centre, and its squared distance from it.
struct Assignment<'a> {
    points: &'a [f32],
    dimensions: usize,
    labels: Vec<u32>,
    distances: Vec<f32>,
}

fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    let start = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    a_rest.iter().zip(b_rest).fold(start, |sum, (a, b)| sum + (a - b) * (a - b))
}

impl Assignment<'_> {
    /// Reassigns each point to any centre from `first` on that is nearer than its current one. If
    /// `first` is 0, the current assignment is discarded.
    fn assign(&mut self, centres: &[f32], first: usize) {
        let centres = &centres[first * self.dimensions..];
        let assignment =
            self.points.par_chunks(self.dimensions).zip(&mut self.labels).zip(&mut self.distances);
        assignment.with_min_len(WORK_PER_TASK.div_ceil(centres.len())).for_each(
            |((point, label), min_distance)| {
                if first == 0 {
                    (*label, *min_distance) = (NO_CLUSTER, 0.0);
                }
                for (nth, centre) in (first as u32..).zip(centres.chunks(self.dimensions)) {
                    let distance = squared_distance(point, centre);
                    if distance.is_finite() && (*label == NO_CLUSTER || distance < *min_distance) {
                        (*label, *min_distance) = (nth, distance);
                    }
                }
            },
        );
    }

    /// The first point with the highest score, and that score.
    fn best(&self, score: impl Fn(u32, f32) -> f32 + Sync) -> (&[f32], f32) {
        let points =
            self.labels.par_iter().zip(&self.distances).enumerate().with_min_len(WORK_PER_TASK);
        let scores =
            points.filter(|(_, (label, _))| **label != NO_CLUSTER).map(|(nth, (_, &distance))| {
                (score(nth as u32, distance).to_bits(), std::cmp::Reverse(nth))
            });
        let (score, nth) = scores.max().unwrap_or_default();
        (&self.points[nth.0 * self.dimensions..][..self.dimensions], f32::from_bits(score))
    }
}

/// An exponentially distributed number, from random bits. The point with the highest weight ÷
/// sample is chosen with a probability proportional to its weight. This needs no prefix sum, so
/// rounding hardly affects it.
fn exponential_sample(bits: u32) -> f32 {
    let probability = (((bits as f32) + 0.5) / 2.0_f32.powi(32)).min(1.0 - f32::EPSILON);
    -(-probability).ln_1p()
}

pub(super) fn cluster(kmeans: &KMeans, points: &[f32]) -> Clusters {
    let KMeans { clusters, dimensions, iterations, seed } = *kmeans;
    let label = |point: &[f32]| if point.iter().all(|x| x.is_finite()) { 0 } else { NO_CLUSTER };
    let labels: Vec<_> = points.chunks(dimensions).map(label).collect();
    let mut assignment =
        Assignment { points, dimensions, distances: vec![1.0; labels.len()], labels };

    let mut centres = Vec::new();
    for nth in 0..clusters {
        let key = random_bits(seed, nth as u32);
        centres.extend(
            assignment
                .best(|point, distance| distance / exponential_sample(random_bits(key, point)))
                .0,
        );
        assignment.assign(&centres, nth);
    }
    for _ in 0..iterations {
        let bins = binning(&Binning::new(clusters).columns(dimensions), &assignment.labels, points);
        let moved =
            bins.iter().zip(&centres).map(|(bin, &old)| if bin.count > 0 { bin.mean } else { old });
        let mut moved: Vec<_> = moved.collect();
        if let Some(empty) = bins.iter().position(|bin| bin.count == 0)
            && let (farthest, distance) = assignment.best(|_, distance| distance)
            && distance > 0.0
        {
            moved[empty..][..dimensions].copy_from_slice(farthest);
        }
        if moved == centres {
            break;
        }
        centres = moved;
        assignment.assign(&centres, 0);
    }
    Clusters { centres, inertia: sum(&assignment.distances), labels: assignment.labels }
}
