//! The frequencies of a spectrum's bins, and shifts that centre them.

use crate::error::Result;
use crate::error::{at_least_one, elements, positive, whole_rows};

/// The frequency of each bin of a transform of `len` samples that are `spacing` apart.
pub fn fftfreq(len: usize, spacing: f64) -> Result<Vec<f32>> {
    at_least_one("the number of samples", len)?;
    elements("the frequencies", &[len])?;
    positive("the spacing", spacing)?;
    let cycles =
        |bin: usize| if bin < len.div_ceil(2) { bin as f64 } else { -((len - bin) as f64) };
    Ok((0..len).map(|bin| (cycles(bin) / (len as f64 * spacing)) as f32).collect())
}

/// The `len / 2 + 1` non-negative frequencies of a real transform.
pub fn rfftfreq(len: usize, spacing: f64) -> Result<Vec<f32>> {
    let mut frequencies = fftfreq(len, spacing)?;
    frequencies.truncate(len / 2 + 1);
    Ok(frequencies.into_iter().map(f32::abs).collect())
}

/// Moves zero frequency to the middle.
pub fn fftshift<T>(spectrum: &mut [T]) {
    spectrum.rotate_right(spectrum.len() / 2);
}

/// Undoes [`fftshift`], which at an odd length is not its own inverse.
pub fn ifftshift<T>(spectrum: &mut [T]) {
    spectrum.rotate_left(spectrum.len() / 2);
}

/// [`fftshift`] on both axes of a grid.
pub fn fftshift2<T>(spectrum: &mut [T], columns: usize) -> Result<()> {
    let half = len_of_half_the_rows(spectrum.len(), columns)?;
    spectrum.chunks_mut(columns).for_each(fftshift);
    spectrum.rotate_right(half);
    Ok(())
}

/// Undoes [`fftshift2`].
pub fn ifftshift2<T>(spectrum: &mut [T], columns: usize) -> Result<()> {
    let half = len_of_half_the_rows(spectrum.len(), columns)?;
    spectrum.chunks_mut(columns).for_each(ifftshift);
    spectrum.rotate_left(half);
    Ok(())
}

fn len_of_half_the_rows(len: usize, columns: usize) -> Result<usize> {
    at_least_one("the number of columns", columns)?;
    Ok(whole_rows("the spectrum", len, columns)? / 2 * columns)
}
