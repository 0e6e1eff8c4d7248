//! Blocks of short rows, and the pieces of long rows, are multiplied in parallel.

use rayon::prelude::*;

use super::Csr;

/// Fewer blocks than this are not worth another thread.
const BLOCKS_PER_TASK: usize = 16;

/// The sum of the products of the nonzeros from `first` to `end`.
#[inline(always)]
fn dot(matrix: &Csr<'_>, x: &[f32], first: u32, end: u32) -> f64 {
    let range = first as usize..end as usize;
    let mut sum = 0.0;
    for (&column, &value) in matrix.columns[range.clone()].iter().zip(&matrix.values[range]) {
        sum += f64::from(value * x[column as usize]);
    }
    sum
}

pub(super) fn multiply(matrix: &Csr<'_>, x: &[f32], y: &mut [f32]) {
    let (mut rest, mut done, mut chunks) = (&mut y[..], 0, Vec::new());
    for &[first, end, ..] in &matrix.blocks.short {
        let (first, end) = (first as usize, end as usize);
        let chunk;
        (chunk, rest) = rest[first - done..].split_at_mut(end - first);
        chunks.push((chunk, &matrix.offsets[first..=end]));
        done = end;
    }
    chunks.into_par_iter().with_min_len(BLOCKS_PER_TASK).for_each(|(sums, offsets)| {
        for (sum, row) in sums.iter_mut().zip(offsets.windows(2)) {
            *sum = dot(matrix, x, row[0], row[1]) as f32;
        }
    });

    let pieces = matrix.blocks.pieces.par_iter().with_min_len(BLOCKS_PER_TASK);
    let partials: Vec<_> = pieces.map(|&[.., first, end]| dot(matrix, x, first, end)).collect();
    for &[row, first, end] in &matrix.blocks.long {
        y[row as usize] = partials[first as usize..end as usize].iter().sum::<f64>() as f32;
    }
}
