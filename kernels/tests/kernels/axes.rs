//! Transforms over chosen axes, and cosine and sine transforms, against their defining sums.

use std::f64::consts::{PI, SQRT_2};

use gigaplate_kernels::Complex32;
use gigaplate_kernels::fft::{Fft, Norm, Type};
use num_complex::Complex64;
use rayon::prelude::*;

use crate::checker::{ROUNDING, Random, check, flat, is_full};
use crate::fft::{FORWARD, INVERSE, dft, parts, real, to_f32, to_f64};

/// Replaces each line along `axis` of each array. `shape` follows the lines' length.
fn along<T: Copy>(
    values: &[T],
    shape: &mut [usize],
    axis: usize,
    change: impl Fn(&[T]) -> Vec<T>,
) -> Vec<T> {
    let (len, stride) = (shape[axis], shape[axis + 1..].iter().product());
    let mut all = Vec::new();
    for grid in values.chunks(len * stride) {
        let column = |x: usize| grid[x..].iter().step_by(stride).copied().collect::<Vec<_>>();
        let lines: Vec<_> = (0..stride).map(|x| change(&column(x))).collect();
        shape[axis] = lines[0].len();
        all.extend((0..shape[axis] * stride).map(|at| lines[at % stride][at / stride]));
    }
    all
}

fn dft_over(points: Vec<Complex64>, shape: &[usize], axes: &[usize], sign: f64) -> Vec<Complex64> {
    let step = |points: Vec<_>, &axis| along(&points, &mut shape.to_vec(), axis, |x| dft(x, sign));
    axes.iter().fold(points, step)
}

fn check_fourier(shape: &[usize], axes: &[usize]) {
    let (fft, len) = (Fft::shape(shape).axes(axes), 2 * shape.iter().product::<usize>());
    let points = axes.iter().map(|&axis| shape[axis] as f64).product::<f64>();
    let (mut random, case) = (Random::new(len), |name| format!("{name} of {shape:?} on {axes:?}"));
    let input = random.many::<Complex32>(len);
    let expected = parts(&dft_over(to_f64(&input), shape, axes, FORWARD), 1.0);
    check(&case("fft"), &expected, ROUNDING, async |k| k.fft(&fft, &input).await);
    let expected = parts(&dft_over(to_f64(&input), shape, axes, INVERSE), 1.0 / points);
    check(&case("ifft"), &expected, ROUNDING, async |k| k.ifft(&fft, &input).await);

    let ((&last, others), mut halved) = (axes.split_last().unwrap(), shape.to_vec());
    let input = random.floats(len);
    let spectra = dft_over(real(&input), shape, axes, FORWARD);
    let expected = along(&spectra, &mut halved, last, |x| x[..x.len() / 2 + 1].to_vec());
    check(&case("rfft"), &parts(&expected, 1.0), ROUNDING, async |k| k.rfft(&fft, &input).await);

    // Each bin stands for its conjugate too, and the real parts are kept.
    let (input, side) = (random.many::<Complex32>(2 * fft.real_bins()), shape[last]);
    let to_samples = |bins: &[Complex64]| {
        let weight = |bin: usize| if bin == 0 || 2 * bin == side { 1.0 } else { 2.0 };
        let bin = |bin: usize| bins.get(bin).map_or(Complex64::ZERO, |value| value * weight(bin));
        dft(&(0..side).map(bin).collect::<Vec<_>>(), INVERSE)
    };
    let spectra = dft_over(to_f64(&input), &halved, others, INVERSE);
    let samples = along(&spectra, &mut halved, last, to_samples);
    let expected: Vec<_> = samples.iter().map(|sample| sample.re / points).collect();
    check(&case("irfft"), &expected, ROUNDING, async |k| k.irfft(&fft, &input).await);
}

#[test]
fn fourier_transforms_over_any_axes() {
    for axes in [&[0, 1, 2, 3][..], &[0], &[2], &[3, 0], &[2, 1]] {
        check_fourier(&[2, 3, 1, 2], axes);
    }
    check_fourier(&[17, 3], &[1, 0]);
    if is_full() {
        check_fourier(&[64, 60, 50], &[0, 1, 2]);
        check_fourier(&[3, 1100, 2], &[2, 1]);
        check_fourier(&[2; 8], &[7, 0, 3, 5, 1, 6, 2, 4]);
        [2048, 4096].into_iter().for_each(|rows| check_fourier(&[rows, 7], &[0]));
    }
}

/// A device with large workgroups takes these in one pass, and one with default limits in two.
#[test]
#[ignore = "its shaders take a software driver seconds to compile; tests/run --full runs it"]
fn long_columns() {
    let (shape, input) = ([4096, 5], Random::new(4).many::<Complex32>(4096 * 5));
    let expected = parts(&dft_over(to_f64(&input), &shape, &[0], FORWARD), 1.0);
    let fft = Fft::shape(&shape).axes(&[0]);
    check("fft of long columns", &expected, ROUNDING, async |k| k.fft(&fft, &input).await);
}

/// Grids whose rows are whole tiles go through tiles, on a device with large workgroups. The
/// transform of an outer product is the outer product of the transforms.
#[test]
fn grids_in_tiles() {
    let full = if is_full() { &[[2048, 192], [2048, 8192]][..] } else { &[] };
    for &[rows, columns] in [[4096, 16]].iter().chain(full) {
        let (mut random, grids) = (Random::new(rows), if columns < 8192 { 2 } else { 1 });
        let factors = [rows, columns].map(|len| to_f64(&random.many(grids * len)));
        let product = |[a, b]: &[Vec<Complex64>; 2]| -> Vec<_> {
            let point =
                |at: usize| a[at / columns] * b[at / (rows * columns) * columns + at % columns];
            (0..grids * rows * columns).map(point).collect()
        };
        let spectra = [(0, rows), (1, columns)]
            .map(|(nth, len)| dft_over(factors[nth].clone(), &[len], &[0], FORWARD));
        let (fft, input) = (Fft::grid(rows, columns), to_f32(&product(&factors)));
        let (case, expected) =
            (format!("fft of {rows} × {columns}"), parts(&product(&spectra), 1.0));
        check(&case, &expected, ROUNDING, async |k| k.fft(&fft, &input).await);
    }
}

/// SciPy's definitions. Type III is the transpose of type II, with half the weight on the
/// coefficient that is a constant, or that alternates.
fn cosine_sums(line: &[f64], is_sine: bool, kind: Type, is_ortho: bool) -> Vec<f64> {
    let len = line.len();
    let basis = |k: usize, n: usize| {
        let angle = PI * ((k + usize::from(is_sine)) * (2 * n + 1)) as f64 / (2 * len) as f64;
        let weight = match (k == if is_sine { len - 1 } else { 0 }, is_ortho, kind) {
            (true, true, _) => SQRT_2,
            (true, false, Type::Three) => 1.0,
            _ => 2.0,
        };
        weight * if is_sine { angle.sin() } else { angle.cos() }
    };
    let entry =
        |row, column| if kind == Type::Two { basis(row, column) } else { basis(column, row) };
    (0..len).map(|row| (0..len).map(|column| entry(row, column) * line[column]).sum()).collect()
}

fn check_cosines(shape: &[usize], axes: &[usize], norm: Norm) {
    let fft = Fft::shape(shape).axes(axes).norm(norm);
    let input = Random::new(shape[0]).floats(2 * shape.iter().product::<usize>());
    let points = axes.iter().map(|&axis| 2.0 * shape[axis] as f64).product::<f64>();
    let scale = match norm {
        Norm::Backward => 1.0,
        Norm::Ortho => 1.0 / points.sqrt(),
        Norm::Forward => 1.0 / points,
    };
    for (is_sine, kind) in
        [false, true].map(|sine| [(sine, Type::Two), (sine, Type::Three)]).concat()
    {
        let sums = |line: &[f64]| cosine_sums(line, is_sine, kind, norm == Norm::Ortho);
        let step = |values: Vec<_>, &axis| along(&values, &mut shape.to_vec(), axis, sums);
        let sums = axes.iter().fold(flat(&input), step);
        let expected: Vec<_> = sums.iter().map(|sum| sum * scale).collect();
        let case = format!("type {kind:?} of {shape:?} on {axes:?}, {norm:?}, sine: {is_sine}");
        check(&case, &expected, ROUNDING, async |k| match is_sine {
            true => k.dst(&fft, kind, &input).await,
            false => k.dct(&fft, kind, &input).await,
        });
        let rounded: Vec<_> = expected.iter().map(|&sum| sum as f32).collect();
        check(
            &format!("the inverse of {case}"),
            &flat(&input),
            ROUNDING,
            async |k| match is_sine {
                true => k.idst(&fft, kind, &rounded).await,
                false => k.idct(&fft, kind, &rounded).await,
            },
        );
    }
}

#[test]
fn cosine_and_sine_transforms() {
    for norm in [Norm::Backward, Norm::Ortho, Norm::Forward] {
        check_cosines(&[4, 1, 3], &[0, 1, 2], norm);
        check_cosines(&[17], &[0], norm);
    }
    if is_full() {
        (1..=66)
            .into_par_iter()
            .chain([1000, 1031, 4096])
            .for_each(|len| check_cosines(&[len], &[0], Norm::Ortho));
        for shape in [[256, 243], [34, 19], [1100, 3], [2048, 5]] {
            check_cosines(&shape, &[0, 1], Norm::Backward);
        }
    }
}
