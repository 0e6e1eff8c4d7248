//! Bands of rows, each through the `matrixmultiply` crate.

use rayon::prelude::*;

use super::{Matmul, Weights};

/// Each band packs B again, which is not worth doing for fewer rows.
const MIN_ROWS: usize = 64;

/// The lengths have been checked against `shape`.
pub(super) fn multiply(shape: &Matmul, weights: Weights, a: &[f32], b: &[f32], c: &mut [f32]) {
    let Matmul { m, n, k, .. } = *shape;
    if c.is_empty() {
        return;
    }
    let [[a_row, a_k], [b_column, b_k]] = shape.strides();
    let bands = rayon::current_num_threads().div_ceil(shape.batch);
    let rows = m.div_ceil(bands).next_multiple_of(MIN_ROWS).min(m);
    c.par_chunks_mut(m * n).enumerate().for_each(|(nth, c)| {
        let (a, b) = (&a[nth * m * k..][..m * k], &b[nth * k * n..][..k * n]);
        c.par_chunks_mut(rows * n).enumerate().for_each(|(band, c)| {
            let a = &a[(band * rows * a_row).min(a.len())..];
            let [a_row, a_k, b_k, b_column] = [a_row, a_k, b_k, b_column].map(|s| s as isize);
            let (Weights { alpha, beta }, rows) = (weights, c.len() / n);
            // SAFETY: from the band's first row, these strides stay within the m × k elements of
            // `a`, and within the k × n of `b`. `c` is `rows` whole rows, borrowed exclusively.
            #[expect(unsafe_code)]
            #[rustfmt::skip]
            unsafe {
                matrixmultiply::sgemm(
                    rows, k, n,
                    alpha, a.as_ptr(), a_row, a_k, b.as_ptr(), b_k, b_column,
                    beta, c.as_mut_ptr(), n as isize, 1,
                );
            };
        });
    });
}
