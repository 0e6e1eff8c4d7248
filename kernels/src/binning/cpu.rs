//! Each chunk of the input is summed into bins of its own, in `f64`, and the chunks are then added.

use rayon::prelude::*;

use super::{Bin, Binning};

/// The chunks depend only on the shape, so the number of threads does not change the result.
const MAX_CHUNKS: usize = 32;

pub(crate) fn binning(shape: &Binning, keys: &[u32], values: &[f32]) -> Vec<Bin> {
    let columns = shape.columns;
    let rows = keys.len().div_ceil(MAX_CHUNKS).max(4 * shape.keys).max(1 << 12);
    let sum_chunk = |(keys, values): (&[u32], &[f32])| {
        let (mut sums, mut counts) = (vec![0.0; shape.keys * columns], vec![0_u32; shape.keys]);
        for (&key, row) in keys.iter().zip(values.chunks(columns)) {
            let Some(count) = counts.get_mut(key as usize) else { continue };
            *count += 1;
            let sums = sums[key as usize * columns..].iter_mut();
            sums.zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        (sums, counts)
    };
    let rows_of_values = values.par_chunks(rows.saturating_mul(columns));
    let chunks: Vec<_> = keys.par_chunks(rows).zip(rows_of_values).map(sum_chunk).collect();
    let bin = |nth: usize| {
        let sum = chunks.iter().fold(0.0, |sum, chunk| sum + chunk.0[nth]);
        let count = chunks.iter().map(|chunk| chunk.1[nth / columns]).sum();
        Bin { sum: sum as f32, mean: (sum / f64::from(count)) as f32, count }
    };
    (0..shape.keys * columns).into_par_iter().with_min_len(1 << 10).map(bin).collect()
}
