//! Which bin is which frequency.

use crate::Result;
use crate::error::{elements, require, whole_rows};

/// The frequency of each bin of a transform of `len` samples that are `spacing` apart.
pub fn fftfreq(len: usize, spacing: f64) -> Result<Vec<f32>> {
    require(len > 0, "the number of samples", len, "at least 1")?;
    elements("the frequencies", &[len])?;
    require(spacing > 0.0 && spacing.is_finite(), "the spacing", spacing, "above 0 and finite")?;
    let cycles =
        |bin: usize| if bin < len.div_ceil(2) { bin as f64 } else { -((len - bin) as f64) };
    Ok((0..len).map(|bin| (cycles(bin) / (len as f64 * spacing)) as f32).collect())
}

/// The same for a real transform, whose `len / 2 + 1` frequencies are none of them negative.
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
    let half = half_the_rows(spectrum.len(), columns)?;
    spectrum.chunks_mut(columns).for_each(fftshift);
    spectrum.rotate_right(half);
    Ok(())
}

/// Undoes [`fftshift2`].
pub fn ifftshift2<T>(spectrum: &mut [T], columns: usize) -> Result<()> {
    let half = half_the_rows(spectrum.len(), columns)?;
    spectrum.chunks_mut(columns).for_each(ifftshift);
    spectrum.rotate_left(half);
    Ok(())
}

fn half_the_rows(len: usize, columns: usize) -> Result<usize> {
    require(columns > 0, "the number of columns", columns, "at least 1")?;
    Ok(whole_rows("the spectrum", len, columns)? / 2 * columns)
}
