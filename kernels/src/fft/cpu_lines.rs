//! Working on each line along an axis of an array, in parallel. Columns are first copied into rows.

use bytemuck::Pod;
use rayon::prelude::*;

use super::shape::Axis;
use crate::grid::column_bands;

/// Fewer points than this are not worth another thread.
pub(super) const POINTS_PER_TASK: usize = 1 << 14;
/// This many columns are copied at once, which is a cache line or two of each row.
const STRIP: usize = 16;

/// Copies `input`, if there is one, to `data`, and changes each line there. `change` takes one or
/// more whole lines, end to end.
pub(super) fn change_lines<T: Pod + Send + Sync, S>(
    Axis { len, stride, .. }: Axis,
    input: Option<&[T]>,
    data: &mut [T],
    scratch: impl Fn() -> S + Send + Sync,
    change: impl Fn(&mut [T], &mut S) + Send + Sync,
) {
    // The input is copied in parallel, since page faults in the output cost as much as the
    // transform.
    let points = POINTS_PER_TASK.next_multiple_of(if stride == 1 { len } else { 1 });
    let copy = |nth: usize, part: &mut [T]| {
        input.inspect(|input| part.copy_from_slice(&input[nth * points..][..part.len()]));
    };
    let parts = data.par_chunks_mut(points).enumerate();
    if stride == 1 {
        return parts.for_each_init(scratch, |scratch, (nth, rows)| {
            copy(nth, rows);
            change(rows, scratch);
        });
    }
    if input.is_some() {
        parts.for_each(|(nth, part)| copy(nth, part));
    }
    let bands = (len * stride).div_ceil(POINTS_PER_TASK).min(4 * rayon::current_num_threads());
    let width = stride.div_ceil(bands).next_multiple_of(STRIP);
    data.par_chunks_mut(len * stride).for_each(|grid| {
        column_bands(grid, stride, width).into_par_iter().for_each(|mut band| {
            let mut scratch = scratch();
            change_band(&mut band, |column| change(column, &mut scratch));
        });
    });
}

/// Changes the columns of `band`, a strip at a time.
fn change_band<T: Pod>(band: &mut [&mut [T]], mut change: impl FnMut(&mut [T])) {
    // `pitch` is a little longer than a column, so that the columns fall in different cache sets.
    let (rows, columns, pitch) = (band.len(), band[0].len(), band.len() + 64 / size_of::<T>());
    let mut strip: Vec<T> = bytemuck::zeroed_vec(STRIP.min(columns) * pitch);
    for first in (0..columns).step_by(STRIP) {
        let strip = &mut strip[..STRIP.min(columns - first) * pitch];
        for (y, row) in band.iter().enumerate() {
            strip.chunks_exact_mut(pitch).zip(&row[first..]).for_each(|(to, from)| to[y] = *from);
        }
        strip.chunks_exact_mut(pitch).for_each(|column| change(&mut column[..rows]));
        for (y, row) in band.iter_mut().enumerate() {
            strip.chunks_exact(pitch).zip(&mut row[first..]).for_each(|(from, to)| *to = from[y]);
        }
    }
}

/// Turns each line of `input` into one of `output`, where their lengths differ. `convert` takes
/// rows that it may overwrite, and fills as many rows.
pub(super) fn convert_lines<A: Pod + Send + Sync, B: Pod + Send + Sync>(
    stride: usize,
    (input, from): (&[A], usize),
    (output, to): (&mut [B], usize),
    convert: impl Fn(&mut [A], &mut [B]) + Send + Sync,
) {
    let rows = POINTS_PER_TASK.div_ceil(from.max(to));
    if stride == 1 {
        let tasks = input.par_chunks(rows * from).zip(output.par_chunks_mut(rows * to));
        return tasks.for_each(|(input, output)| convert(&mut input.to_vec(), output));
    }
    let width = rows.next_multiple_of(STRIP);
    let grids = input.par_chunks(from * stride).zip(output.par_chunks_mut(to * stride));
    grids.for_each(|(input, output)| {
        column_bands(output, stride, width).into_par_iter().enumerate().for_each(|(nth, band)| {
            let columns = band[0].len();
            let mut sources: Vec<A> = bytemuck::zeroed_vec(columns * from);
            for (y, row) in input.chunks(stride).enumerate() {
                let points = sources.chunks_exact_mut(from).zip(&row[nth * width..]);
                points.for_each(|(column, point)| column[y] = *point);
            }
            let mut results = bytemuck::zeroed_vec(columns * to);
            convert(&mut sources, &mut results);
            for (y, row) in band.into_iter().enumerate() {
                results.chunks_exact(to).zip(row).for_each(|(column, point)| *point = column[y]);
            }
        });
    });
}
