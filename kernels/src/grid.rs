//! Splitting a row-major grid between threads.

/// Splits `grid`, whose rows have `columns` elements, into bands of `width` columns. Each band
/// holds its part of every row.
pub(crate) fn column_bands<T>(grid: &mut [T], columns: usize, width: usize) -> Vec<Vec<&mut [T]>> {
    let rows = grid.len() / columns;
    let mut bands: Vec<_> = (0..columns).step_by(width).map(|_| Vec::with_capacity(rows)).collect();
    for row in grid.chunks_mut(columns) {
        bands.iter_mut().zip(row.chunks_mut(width)).for_each(|(band, part)| band.push(part));
    }
    bands
}
