//! Cutting a wide matrix into bands of columns, each of which reads a part of x that a cache holds.
//!
//! The bands are stacked into one taller matrix, whose products are added at the end.

use rayon::prelude::*;

use super::Csr;

/// A band reads 12 MiB of x at most. At 17 MiB an H100 gathers at two thirds of the speed.
const MAX_BAND_WIDTH: usize = 3 << 20;
const MAX_BANDS: usize = 8;
/// A band's row costs about as much as two nonzeros.
const MIN_NONZEROS_PER_ROW: usize = 4;
/// `is_scattered` samples this many runs of nonzeros, each of `SAMPLE_LEN`.
const SAMPLES: usize = 64;
const SAMPLE_LEN: usize = 1024;

pub(super) struct Bands {
    pub offsets: Vec<u32>,
    /// For each nonzero of the stacked matrix, its index in the original.
    pub order: Vec<u32>,
}

/// Whether over a quarter of the nonzeros lie in another band than most of those stored near them.
fn is_scattered(columns: &[u32], band_width: usize) -> bool {
    let (mut sampled, mut outliers) = (0, 0);
    for sample in columns.chunks(SAMPLE_LEN).step_by(columns.len().div_ceil(SAMPLE_LEN * SAMPLES)) {
        let mut counts = [0; MAX_BANDS];
        sample.iter().for_each(|&column| counts[column as usize / band_width] += 1);
        sampled += sample.len();
        outliers += sample.len() - counts.into_iter().fold(0, usize::max);
    }
    4 * outliers > sampled
}

impl Bands {
    /// `None` if bands would not be faster.
    pub fn split(matrix: &Csr<'_>) -> Option<Self> {
        let Csr { width, offsets, columns, .. } = *matrix;
        let count = width.div_ceil(MAX_BAND_WIDTH);
        let max_bands = MAX_BANDS.min(columns.len() / offsets.len() / MIN_NONZEROS_PER_ROW);
        if !(2..=max_bands).contains(&count) || !is_scattered(columns, width.div_ceil(count)) {
            return None;
        }
        let band_width = width.div_ceil(count) as u32;
        let band = |nth: u32| {
            let (mut ends, mut order) = (Vec::new(), Vec::new());
            for row in offsets.windows(2) {
                order.extend(
                    (row[0]..row[1]).filter(|&at| columns[at as usize] / band_width == nth),
                );
                ends.push(order.len() as u32);
            }
            (ends, order)
        };
        let mut stack = Self { offsets: vec![0], order: Vec::with_capacity(columns.len()) };
        for (ends, order) in (0..count as u32).into_par_iter().map(band).collect::<Vec<_>>() {
            stack.offsets.extend(ends.iter().map(|end| end + stack.order.len() as u32));
            stack.order.extend(order);
        }
        Some(stack)
    }

    pub fn reorder<T: Copy + Send + Sync>(&self, nonzeros: &[T]) -> Vec<T> {
        self.order.par_iter().map(|&at| nonzeros[at as usize]).collect()
    }
}
