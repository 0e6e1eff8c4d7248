//! Each thread counts a chunk of the values into its own table, and the tables are then added.

use rayon::prelude::*;

use super::Bins;

fn bin_of(bins: &Bins, value: f32) -> Option<usize> {
    let (edges, last) = (&bins.edges, bins.count() - 1);
    if !(edges[0]..=edges[last + 1]).contains(&value) {
        return None;
    }
    let position = if bins.is_log { value.log2() } else { value };
    let guess = (((position - bins.origin) * bins.scale) as usize).min(last);
    if (edges[guess]..edges[guess + 1]).contains(&value) {
        return Some(guess);
    }
    Some(edges[1..=last].partition_point(|&edge| edge <= value))
}

pub(super) fn histogram(bins: &Bins, values: &[f32]) -> Vec<u32> {
    let count = |values: &[f32]| {
        let mut counts = vec![0; bins.count()];
        values.iter().filter_map(|&value| bin_of(bins, value)).for_each(|bin| counts[bin] += 1);
        counts
    };
    let add = |mut all: Vec<u32>, more: Vec<u32>| {
        all.iter_mut().zip(more).for_each(|(all, more)| *all += more);
        all
    };
    // A chunk is worth its own table only if it has more values than the table has bins.
    let chunk_len =
        values.len().div_ceil(rayon::current_num_threads()).max(bins.count()).max(1 << 14);
    values.par_chunks(chunk_len).map(count).reduce_with(add).unwrap_or_else(|| count(&[]))
}
