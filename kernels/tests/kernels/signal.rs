//! Windows, spectra, convolution and filters. SciPy checks the first two again in `tests/readers`.

use std::f64::consts::{PI, TAU};

use gigaplate_kernels::signal::{Analyser, Extent, ImageFilter, Window};

use crate::checker::{EXACT, ROUNDING, Random, check};
use crate::fft::{dft, dft2, real};

const WINDOWS: [Window; 5] =
    [Window::Rectangular, Window::Hann, Window::Hamming, Window::Blackman, Window::FlatTop];

fn hann(nth: usize, period: usize) -> f64 {
    (PI * nth as f64 / period as f64).sin().powi(2)
}

#[test]
fn windows_multiply_each_frame_by_their_weights() {
    for (len, frames) in [(1 << 31, 0), (7, 1), (1000, 9)] {
        let input = Random::new(len).floats(len * frames);
        for (taper, period) in
            [(Window::Hann.periodic(len), len), (Window::Hann.symmetric(len), len - 1)]
        {
            let expected: Vec<_> =
                (0..).zip(&input).map(|(i, &x)| f64::from(x) * hann(i % len, period)).collect();
            check(&format!("{taper:?}"), &expected, ROUNDING, async |k| {
                k.window(&taper, &input).await
            });
        }
    }
    for window in WINDOWS {
        check("a window of one", &[3.0], EXACT, async |k| {
            k.window(&window.symmetric(1), &[3.0]).await
        });
    }
}

#[test]
fn spectra_of_overlapping_frames() {
    for (frame, hop, len) in [(64, 24, 1000), (17, 40, 200), (64, 64, 63), (1 << 31, 64, 0)] {
        let signal = Random::new(len).floats(len);
        let mut expected = Vec::new();
        for samples in signal.windows(frame).step_by(hop) {
            let weighted: Vec<_> =
                (0..).zip(real(samples)).map(|(i, x)| x * hann(i, frame)).collect();
            for (bin, value) in dft(&weighted, -1.0).iter().enumerate().take(frame / 2 + 1) {
                let sides = if bin == 0 || 2 * bin == frame { 1.0 } else { 2.0 };
                expected.push(sides * value.norm() / (0.5 * frame as f64));
            }
        }
        let analyser = Analyser::new(frame).hop(hop);
        // As amplitudes, since the decibels of a nearly empty bin are mostly rounding.
        check(&format!("{analyser:?}"), &expected, ROUNDING, async |k| {
            let levels = k.spectrum(&analyser, &signal).await?.value;
            Ok(levels.iter().map(|&level| 10_f64.powf(f64::from(level) / 20.0)).collect::<Vec<_>>())
        });
    }
}

#[test]
fn every_window_is_calibrated() {
    let signal: Vec<_> =
        (0..64).map(|i| (0.01 + 0.1 * (TAU * 16.0 * f64::from(i) / 64.0).cos()) as f32).collect();
    for window in WINDOWS {
        check(&format!("levels under {window:?}"), &[-40.0, -20.0], 1e-5, async |k| {
            let levels = k.spectrum(&Analyser::new(64).window(window), &signal).await?.value;
            Ok(vec![levels[0], levels[16]])
        });
    }
    let analyser = Analyser::new(2);
    let silence_and_nan = [0.0, 0.0, f32::NAN, f32::NAN];
    check("silence and NaN", &[-300.0, -300.0, f64::NAN, f64::NAN], ROUNDING, async |k| {
        k.spectrum(&analyser, &silence_and_nan).await
    });
    assert_eq!(Analyser::new(4).frequencies(48_000.0).unwrap(), [0.0, 12_000.0, 24_000.0]);
    assert_eq!(Window::Hann.symmetric(5).weights().unwrap(), [0.0, 0.5, 1.0, 0.5, 0.0]);
}

#[test]
fn convolutions() {
    for (long, short) in [(1, 1), (9, 4), (3000, 301)] {
        let mut random = Random::new(long);
        let (a, b) = (random.floats(long), random.floats(short));
        let mut full = vec![0.0; long + short - 1];
        for (i, &a) in a.iter().enumerate() {
            full[i..].iter_mut().zip(&b).for_each(|(sum, &b)| *sum += f64::from(a) * f64::from(b));
        }
        let parts = [
            (Extent::Full, &full[..]),
            (Extent::Same, &full[(short - 1) / 2..][..long]),
            (Extent::Valid, &full[short - 1..long]),
        ];
        for (extent, expected) in parts {
            let case = format!("{extent:?} convolution of {long} and {short}");
            check(&case, expected, ROUNDING, async |k| k.convolve(extent, &a, &b).await);
            check(&case, expected, ROUNDING, async |k| k.convolve(extent, &b, &a).await);
        }
    }
}

#[test]
fn image_filters() {
    let size @ [width, height] = [34, 19];
    let images = Random::new(3).floats(2 * width * height);
    let gaussian = |radius: f64, cutoff: f64| (-radius * radius / (2.0 * cutoff * cutoff)).exp();
    let filters: [(_, &dyn Fn(f64) -> f64); 6] = [
        (ImageFilter::low_pass(size, 0.2), &|r| f64::from(r <= 0.2)),
        (ImageFilter::high_pass(size, 0.2), &|r| f64::from(r > 0.2)),
        (ImageFilter::band_pass(size, 0.1, 0.5), &|r| f64::from(r > 0.1 && r <= 0.5)),
        (ImageFilter::low_pass(size, 0.2).gaussian(), &|r| gaussian(r, 0.2)),
        (ImageFilter::high_pass(size, 0.2).gaussian(), &|r| 1.0 - gaussian(r, 0.2)),
        (ImageFilter::band_pass(size, 0.1, 0.3).gaussian(), &|r| {
            gaussian(r, 0.3) - gaussian(r, 0.1)
        }),
    ];
    for (filter, gain) in filters {
        let mut spectra = dft2(&real(&images), [height, width], -1.0);
        let frequency = |bin: usize, len: usize| bin.min(len - bin) as f64 / len as f64;
        for (i, bin) in spectra.iter_mut().enumerate() {
            *bin *= gain(frequency(i % width, width).hypot(frequency(i / width % height, height)));
        }
        let back = dft2(&spectra, [height, width], 1.0);
        let expected: Vec<_> = back.iter().map(|x| x.re / (width * height) as f64).collect();
        check(&format!("{filter:?}"), &expected, ROUNDING, async |k| {
            k.filter(&filter, &images).await
        });
    }
    let huge = ImageFilter::low_pass([1 << 15; 2], 0.1);
    check("a vast filter of no images", &[], ROUNDING, async |k| k.filter(&huge, &[]).await);
    let one = ImageFilter::low_pass([1, 1], 0.1);
    check("a filter of one pixel", &[2.0], ROUNDING, async |k| k.filter(&one, &[2.0]).await);
}
