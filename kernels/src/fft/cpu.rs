//! Rows are transformed in parallel by `rustfft` and `realfft`. Columns are first copied into rows.

use num_complex::Complex32;
use rayon::prelude::*;

use super::{Direction, Fft};
use crate::call::CpuFft;
use crate::grid::column_bands;

/// Fewer points than this are not worth another thread.
const POINTS_PER_TASK: usize = 1 << 14;
/// This many columns are copied at once, which is two cache lines of each row.
const STRIP: usize = 16;

fn scale<T: Send + std::ops::MulAssign<f32>>(values: &mut [T], factor: f32) {
    if factor != 1.0 {
        values.par_iter_mut().with_min_len(POINTS_PER_TASK * 8).for_each(|value| *value *= factor);
    }
}

impl CpuFft {
    pub fn fft(&self, fft: &Fft, direction: Direction, input: &[Complex32]) -> Vec<Complex32> {
        // The input is copied in parallel, since page faults in the output cost as much as the
        // transform.
        let mut output = bytemuck::zeroed_vec(input.len());
        if !output.is_empty() {
            let plan = self.complex(fft.columns, direction);
            let points = POINTS_PER_TASK.next_multiple_of(fft.columns);
            let scratch = || bytemuck::zeroed_vec(plan.get_inplace_scratch_len());
            let tasks = input.par_chunks(points).zip(output.par_chunks_mut(points));
            tasks.for_each_init(scratch, |scratch, (input, rows)| {
                rows.copy_from_slice(input);
                plan.process_with_scratch(rows, scratch);
            });
            self.columns(&mut output, fft.rows, fft.columns, direction);
            scale(&mut output, fft.scale(direction));
        }
        output
    }

    pub fn rfft(&self, fft: &Fft, input: &[f32]) -> Vec<Complex32> {
        let (len, bins) = (fft.columns, fft.row_bins());
        let mut output = bytemuck::zeroed_vec(input.len() / len * bins);
        if !output.is_empty() {
            let ((plan, _), rows) = (self.real(len), POINTS_PER_TASK.div_ceil(len));
            let tasks = input.par_chunks(rows * len).zip(output.par_chunks_mut(rows * bins));
            tasks.for_each(|(input, output)| {
                let (mut input, mut scratch) = (input.to_vec(), plan.make_scratch_vec());
                for (row, spectrum) in input.chunks_mut(len).zip(output.chunks_mut(bins)) {
                    plan.process_with_scratch(row, spectrum, &mut scratch)
                        .expect("the lengths fit");
                }
            });
            self.columns(&mut output, fft.rows, bins, Direction::Forward);
            scale(&mut output, fft.scale(Direction::Forward));
        }
        output
    }

    pub fn irfft(&self, fft: &Fft, mut input: Vec<Complex32>) -> Vec<f32> {
        let (len, bins) = (fft.columns, fft.row_bins());
        let mut output = vec![0.0; input.len() / bins * len];
        if !output.is_empty() {
            self.columns(&mut input, fft.rows, bins, Direction::Inverse);
            let ((_, plan), rows) = (self.real(len), POINTS_PER_TASK.div_ceil(len));
            let tasks = input.par_chunks_mut(rows * bins).zip(output.par_chunks_mut(rows * len));
            tasks.for_each(|(input, output)| {
                let mut scratch = plan.make_scratch_vec();
                for (spectrum, row) in input.chunks_mut(bins).zip(output.chunks_mut(len)) {
                    spectrum[0].im = 0.0;
                    if len.is_multiple_of(2) {
                        spectrum[bins - 1].im = 0.0;
                    }
                    plan.process_with_scratch(spectrum, row, &mut scratch)
                        .expect("both ends are real");
                }
            });
            scale(&mut output, fft.scale(Direction::Inverse));
        }
        output
    }

    fn columns(&self, data: &mut [Complex32], rows: usize, columns: usize, direction: Direction) {
        if rows == 1 {
            return;
        }
        let plan = self.complex(rows, direction);
        let bands =
            (rows * columns).div_ceil(POINTS_PER_TASK).min(4 * rayon::current_num_threads());
        let width = columns.div_ceil(bands).next_multiple_of(STRIP);
        data.par_chunks_mut(rows * columns).for_each(|grid| {
            let bands = column_bands(grid, columns, width);
            bands.into_par_iter().for_each(|mut band| transform_band(&*plan, &mut band));
        });
    }
}

/// Transforms the columns of `band`, a strip at a time.
fn transform_band(plan: &dyn rustfft::Fft<f32>, band: &mut [&mut [Complex32]]) {
    // `pitch` is a little longer than a column, so that the columns fall in different cache sets.
    let (rows, columns, pitch) = (band.len(), band[0].len(), band.len() + 8);
    let mut strip: Vec<Complex32> = bytemuck::zeroed_vec(STRIP.min(columns) * pitch);
    let mut scratch = bytemuck::zeroed_vec(plan.get_inplace_scratch_len());
    for first in (0..columns).step_by(STRIP) {
        let strip = &mut strip[..STRIP.min(columns - first) * pitch];
        for (y, row) in band.iter().enumerate() {
            strip.chunks_exact_mut(pitch).zip(&row[first..]).for_each(|(to, from)| to[y] = *from);
        }
        for column in strip.chunks_exact_mut(pitch) {
            plan.process_with_scratch(&mut column[..rows], &mut scratch);
        }
        for (y, row) in band.iter_mut().enumerate() {
            strip.chunks_exact(pitch).zip(&mut row[first..]).for_each(|(from, to)| *to = from[y]);
        }
    }
}
