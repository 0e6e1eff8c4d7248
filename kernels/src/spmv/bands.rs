//! Cutting a wide matrix into bands of columns, each of which reads a part of x that a cache holds.
//!
//! The bands are stacked into one taller matrix, whose products are added at the end.

use rayon::prelude::*;

use super::Csr;

/// 12 MiB of x. An H100 gathers from 17 MiB at two thirds of the speed.
const WIDEST_BAND: usize = 3 << 20;
const MOST_BANDS: usize = 8;
/// A band's row costs about as much as two nonzeros.
const LEAST_NONZEROS_A_ROW: usize = 4;
/// How many runs of nonzeros are looked at, and how long each is.
const SAMPLES: usize = 64;
const SAMPLE: usize = 1024;

pub(super) struct Bands {
    pub offsets: Vec<u32>,
    /// Which nonzero of the matrix each of the stack's is.
    pub order: Vec<u32>,
}

/// Whether over a quarter of the nonzeros lie in another band than most of their neighbours.
fn is_scattered(columns: &[u32], band_width: usize) -> bool {
    let (mut seen, mut strays) = (0, 0);
    for sample in columns.chunks(SAMPLE).step_by(columns.len().div_ceil(SAMPLE * SAMPLES)) {
        let mut counts = [0; MOST_BANDS];
        sample.iter().for_each(|&column| counts[column as usize / band_width] += 1);
        seen += sample.len();
        strays += sample.len() - counts.into_iter().fold(0, usize::max);
    }
    4 * strays > seen
}

impl Bands {
    /// `None` where bands would not pay.
    pub fn cut(matrix: &Csr<'_>) -> Option<Self> {
        let Csr { width, offsets, columns, .. } = *matrix;
        let count = width.div_ceil(WIDEST_BAND);
        let most = MOST_BANDS.min(columns.len() / offsets.len() / LEAST_NONZEROS_A_ROW);
        if !(2..=most).contains(&count) || !is_scattered(columns, width.div_ceil(count)) {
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

    pub fn arrange<T: Copy + Send + Sync>(&self, nonzeros: &[T]) -> Vec<T> {
        self.order.par_iter().map(|&at| nonzeros[at as usize]).collect()
    }
}
