//! Transforms, against the defining sum.

use std::f64::consts::TAU;

use gigaplate_kernels::Complex32;
use gigaplate_kernels::fft::{self, Fft, Norm};
use num_complex::Complex64;
use pollster::FutureExt as _;
use rayon::prelude::*;

use crate::checker::{BACKENDS, LARGE, ROUNDING, Random, check, flat, is_full, size_prefix};

pub const FORWARD: f64 = -1.0;
pub const INVERSE: f64 = 1.0;

fn root(sign: f64, power: usize, len: usize) -> Complex64 {
    Complex64::cis(sign * TAU * (power % len) as f64 / len as f64)
}

pub fn dft(points: &[Complex64], sign: f64) -> Vec<Complex64> {
    let len = points.len();
    let roots: Vec<_> = (0..len).map(|power| root(sign, power, len)).collect();
    let bin = |k: usize| {
        let (mut sum, mut power) = (Complex64::ZERO, 0);
        for point in points {
            sum += point * roots[power];
            power += k;
            power -= if power >= len { len } else { 0 };
        }
        sum
    };
    (0..len).map(bin).collect()
}

/// Over both axes of each grid.
pub fn dft2(points: &[Complex64], [rows, columns]: [usize; 2], sign: f64) -> Vec<Complex64> {
    let mut all: Vec<_> = points.chunks(columns).flat_map(|row| dft(row, sign)).collect();
    for grid in all.chunks_mut(rows * columns).filter(|_| rows > 1) {
        for x in 0..columns {
            let column: Vec<_> = grid[x..].iter().step_by(columns).copied().collect();
            grid[x..]
                .iter_mut()
                .step_by(columns)
                .zip(dft(&column, sign))
                .for_each(|(to, bin)| *to = bin);
        }
    }
    all
}

pub fn to_f64(points: &[Complex32]) -> Vec<Complex64> {
    points.iter().map(|point| Complex64::new(point.re.into(), point.im.into())).collect()
}

pub fn to_f32(points: &[Complex64]) -> Vec<Complex32> {
    points.iter().map(|point| Complex32::new(point.re as f32, point.im as f32)).collect()
}

pub fn real(samples: &[f32]) -> Vec<Complex64> {
    samples.iter().map(|&sample| f64::from(sample).into()).collect()
}

pub fn parts(points: &[Complex64], scale: f64) -> Vec<f64> {
    points.iter().flat_map(|point| [point.re * scale, point.im * scale]).collect()
}

fn first_bins(spectra: &[Complex64], columns: usize) -> Vec<Complex64> {
    spectra.chunks(columns).flat_map(|row| &row[..columns / 2 + 1]).copied().collect()
}

/// The reference for `irfft`. Each bin is weighted to stand for its conjugate too, and the real
/// parts of the inverse transform are kept.
fn real_inverse(spectra: &[Complex64], [rows, columns]: [usize; 2]) -> Vec<f64> {
    let weighted = |row: &[Complex64]| {
        let weight = |bin: usize| if bin == 0 || 2 * bin == columns { 1.0 } else { 2.0 };
        (0..columns)
            .map(|bin| row.get(bin).map_or(Complex64::ZERO, |value| value * weight(bin)))
            .collect::<Vec<_>>()
    };
    let padded: Vec<_> = spectra.chunks(columns / 2 + 1).flat_map(weighted).collect();
    dft2(&padded, [rows, columns], INVERSE).iter().map(|point| point.re).collect()
}

/// Checks all four transforms. The input of `irfft` has imaginary parts at zero and at Nyquist,
/// which it must ignore.
fn check_shape(shape @ [rows, columns]: [usize; 2], batch: usize, norm: Norm) {
    let (fft, points) = (Fft::grid(rows, columns).norm(norm), rows * columns);
    let [forward_scale, inverse_scale] = match norm {
        Norm::Backward => [1.0, 1.0 / points as f64],
        Norm::Ortho => [1.0 / (points as f64).sqrt(); 2],
        Norm::Forward => [1.0 / points as f64, 1.0],
    };
    let mut random = Random::new(points);
    // Most of the cost is in compiling, and longer transforms have more passes to compile.
    let prefix = if batch * points < 4096 { "" } else { LARGE };
    let case = |name| format!("{prefix}{name} of {batch} × {rows} × {columns}, {norm:?}");

    let input = random.many::<Complex32>(batch * points);
    let expected = parts(&dft2(&to_f64(&input), shape, FORWARD), forward_scale);
    check(&case("fft"), &expected, ROUNDING, async |k| k.fft(&fft, &input).await);
    let expected = parts(&dft2(&to_f64(&input), shape, INVERSE), inverse_scale);
    check(&case("ifft"), &expected, ROUNDING, async |k| k.ifft(&fft, &input).await);

    let input = random.floats(batch * points);
    let expected = parts(&first_bins(&dft2(&real(&input), shape, FORWARD), columns), forward_scale);
    check(&case("rfft"), &expected, ROUNDING, async |k| k.rfft(&fft, &input).await);
    let input = random.many::<Complex32>(batch * fft.real_bins());
    let expected: Vec<_> =
        real_inverse(&to_f64(&input), shape).iter().map(|x| x * inverse_scale).collect();
    check(&case("irfft"), &expected, ROUNDING, async |k| k.irfft(&fft, &input).await);
}

#[test]
fn lengths_up_to_4096() {
    let mut random = Random::new(1);
    let edges = [1, 2, 3, 13, 17, 510, 606, 1001, 2048, 4096];
    let sample = edges.into_iter().chain((0..2).map(|_| 1 + random.below(4096)));
    let lengths: Vec<_> = if is_full() { (1..=4096).collect() } else { sample.collect() };
    lengths
        .into_par_iter()
        .for_each(|len| check_shape([1, len], if len < 600 { 5 } else { 2 }, Norm::Backward));
}

#[test]
fn longer_lengths_that_other_libraries_got_wrong() {
    check_shape([1, 6140], 1, Norm::Backward);
}

#[test]
fn real_rows_that_are_too_long_for_one_workgroup() {
    check_shape([1, 8400], 1, Norm::Backward);
}

#[test]
fn norms_and_empty_batches() {
    for norm in [Norm::Ortho, Norm::Forward] {
        check_shape([1, 17], 2, norm);
        check_shape([3, 2], 2, norm);
    }
    check_shape([1, 17], 0, Norm::Backward);
    check_shape([3, 2], 0, Norm::Backward);
}

#[test]
fn a_batch_of_more_than_65535() {
    check_shape([1, 3], 70_001, Norm::Backward);
    check_shape([2, 17], 66_000, Norm::Backward);
}

/// A call sends a batch through the device in pieces of 8 MiB, of which the last here is short.
#[test]
fn a_batch_of_many_pieces_fills_the_callers_slice() {
    let input = Random::new(3).floats(2 * 2_500_001);
    let bins = |pair: &[f32]| [pair[0] + pair[1], 0.0, pair[0] - pair[1], 0.0];
    let expected: Vec<_> = input.chunks(2).flat_map(bins).collect();
    for (backend, kernels) in &BACKENDS[..2] {
        let mut output = vec![Complex32::new(f32::NAN, f32::NAN); input.len()];
        kernels.rfft_into(&Fft::new(2), &input, &mut output).block_on().unwrap();
        assert!(bytemuck::cast_slice::<_, f32>(&output) == expected, "on {backend}");
    }
}

#[test]
fn grids() {
    for shape in [[256, 243], [17, 1], [1024, 3], [34, 19]] {
        check_shape(shape, 2, Norm::Backward);
    }
}

#[test]
fn a_large_grid_of_rank_two() {
    let (side, mut random) = (1208, Random::new(2));
    let factors = [(); 4].map(|()| to_f64(&random.many(side)));
    let grid = |[a, b, c, d]: &[Vec<Complex64>; 4]| -> Vec<_> {
        (0..side * side).map(|i| a[i / side] * b[i % side] + c[i / side] * d[i % side]).collect()
    };
    let input = to_f32(&grid(&factors));
    let expected = parts(&grid(&factors.map(|factor| dft(&factor, FORWARD))), 1.0);
    check("large: fft of 1208²", &expected, ROUNDING, async |k| {
        k.fft(&Fft::grid(side, side), &input).await
    });
}

/// A tone plus some impulses has a spectrum in closed form. The tone fills every sample and the
/// impulses every bin, with about the same energy.
fn check_long(len: usize) {
    let mut random = Random::new(len);
    let impulses = [(); 3].map(|()| random.below(len));
    let tone = random.below(len) * 4 + 1;
    let (amplitude, numerator) = ((len as f64).sqrt(), Complex64::ONE - root(INVERSE, tone, 4));
    let sample = |j: usize| {
        root(INVERSE, tone * j, 4 * len)
            + amplitude * impulses.iter().filter(|&&at| at == j).count() as f64
    };
    let bin = |k: usize| {
        // 1 - e^(iθ), in a form that has no cancellation for small θ.
        let half = 0.5 * TAU * (tone as f64 - 4.0 * k as f64) / (4 * len) as f64;
        let denominator = Complex64::new(0.0, -2.0 * half.sin()) * Complex64::cis(half);
        numerator / denominator
            + amplitude * impulses.iter().map(|at| root(FORWARD, at * k, len)).sum::<Complex64>()
    };
    let input = to_f32(&(0..len).into_par_iter().map(sample).collect::<Vec<_>>());
    let expected = parts(&(0..len).into_par_iter().map(bin).collect::<Vec<_>>(), 1.0);
    check(&format!("{}fft of {len}", size_prefix(100 * len)), &expected, ROUNDING, async |k| {
        k.fft(&Fft::new(len), &input).await
    });
}

#[test]
fn long_transforms() {
    let full = if is_full() { &[1 << 24, 16_777_213, 14_348_907][..] } else { &[] };
    [8192, 65_537, 1 << 20, 720_720].iter().chain(full).for_each(|&len| check_long(len));
}

#[test]
fn a_nan_affects_only_its_own_transform() {
    for len in [8, 17] {
        let mut input = vec![Complex32::ZERO; 2 * len];
        input[3] = Complex32::new(f32::NAN, f32::NAN);
        let expected = [vec![f64::NAN; 2 * len], vec![0.0; 2 * len]].concat();
        check("fft of NaN", &expected, ROUNDING, async |k| k.fft(&Fft::new(len), &input).await);
    }
}

#[test]
fn frequencies_and_shifts_match_numpy() {
    assert_eq!(fft::fftfreq(4, 0.5).unwrap(), [0.0, 0.5, -1.0, -0.5]);
    assert_eq!(fft::fftfreq(5, 0.1).unwrap(), [0.0, 2.0, 4.0, -4.0, -2.0]);
    assert_eq!(flat(&fft::rfftfreq(4, 0.5).unwrap()), [0.0, 0.5, 1.0]);
    let mut line = [0, 1, 2, -2, -1];
    fft::fftshift(&mut line);
    assert_eq!(line, [-2, -1, 0, 1, 2]);
    fft::ifftshift(&mut line);
    assert_eq!(line, [0, 1, 2, -2, -1]);
    let mut grid = [0, 1, 2, 3, 4, 5];
    fft::fftshift2(&mut grid, 2).unwrap();
    assert_eq!(grid, [5, 4, 1, 0, 3, 2]);
    fft::ifftshift2(&mut grid, 2).unwrap();
    assert_eq!(grid, [0, 1, 2, 3, 4, 5]);
}
