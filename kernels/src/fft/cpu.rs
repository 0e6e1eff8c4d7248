//! Transforms on the CPU, an axis at a time, by `rustfft` and `realfft`.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex32;

use super::cpu_lines::{change_lines, convert_lines};
use super::shape::{Axis, Step, Transform};
use super::{Direction, Fft};
use crate::call::CpuFft;

fn scale<T: std::ops::MulAssign<f32>>(values: &mut [T], factor: f32) {
    if factor != 1.0 {
        values.iter_mut().for_each(|value| *value *= factor);
    }
}

impl CpuFft {
    pub fn rfft(&self, fft: &Fft, input: &[f32]) -> Vec<Complex32> {
        self.to_vec(fft, Transform::Real(Direction::Forward), input)
    }

    pub fn irfft(&self, fft: &Fft, input: &[Complex32], output: &mut [f32]) {
        self.transform(fft, Transform::Real(Direction::Inverse), input, output);
    }

    pub(super) fn to_vec<A: Pod, B: Pod>(
        &self,
        fft: &Fft,
        transform: Transform,
        input: &[A],
    ) -> Vec<B> {
        let [from, to] = fft.unchecked_array_lens(transform);
        let mut output = bytemuck::zeroed_vec(input.len() / from * to);
        self.transform(fft, transform, input, &mut output);
        output
    }

    pub(super) fn transform<A: Pod, B: Pod>(
        &self,
        fft: &Fft,
        transform: Transform,
        input: &[A],
        output: &mut [B],
    ) {
        if !input.is_empty() {
            self.transform_floats(fft, transform, cast_slice(input), cast_slice_mut(output));
        }
    }

    fn transform_floats(&self, fft: &Fft, transform: Transform, input: &[f32], output: &mut [f32]) {
        match &fft.steps(transform)[..] {
            &[(Step::Real, axis), ref rest @ ..] if axis.direction == Direction::Forward => {
                self.to_bins(axis, input, cast_slice_mut(output));
                self.in_place(rest, None, output);
            }
            &[(Step::Real, axis)] => self.to_samples(axis, cast_slice(input), output),
            &[ref first @ .., (Step::Real, axis)] => {
                let mut spectra = vec![0.0; input.len()];
                self.in_place(first, Some(input), &mut spectra);
                self.to_samples(axis, cast_slice(&spectra), output);
            }
            steps => self.in_place(steps, Some(input), output),
        }
    }

    /// Takes steps that keep the length. The first copies `input`, if there is one, to `data`.
    fn in_place(&self, steps: &[(Step, Axis)], mut input: Option<&[f32]>, data: &mut [f32]) {
        for &(step, axis) in steps {
            match step {
                Step::Cosine(cosine) => self.cosine(axis, cosine, input.take(), data),
                _ => self.fourier(axis, input.take().map(cast_slice), cast_slice_mut(data)),
            }
        }
    }

    fn fourier(&self, axis: Axis, input: Option<&[Complex32]>, data: &mut [Complex32]) {
        let plan = self.complex(axis.len, axis.direction);
        let scratch = || vec![Complex32::ZERO; plan.get_inplace_scratch_len()];
        change_lines(axis, input, data, scratch, |lines, scratch| {
            plan.process_with_scratch(lines, scratch);
            scale(lines, axis.scale);
        });
    }

    fn to_bins(&self, axis: Axis, input: &[f32], output: &mut [Complex32]) {
        let ((plan, _), len, bins) = (self.real(axis.len), axis.len, axis.bins());
        convert_lines(axis.stride, (input, len), (output, bins), |input, output| {
            let mut scratch = plan.make_scratch_vec();
            for (row, spectrum) in input.chunks_mut(len).zip(output.chunks_mut(bins)) {
                plan.process_with_scratch(row, spectrum, &mut scratch).expect("the lengths fit");
            }
            scale(output, axis.scale);
        });
    }

    fn to_samples(&self, axis: Axis, input: &[Complex32], output: &mut [f32]) {
        let ((_, plan), len, bins) = (self.real(axis.len), axis.len, axis.bins());
        convert_lines(axis.stride, (input, bins), (output, len), |input, output| {
            let mut scratch = plan.make_scratch_vec();
            for (spectrum, row) in input.chunks_mut(bins).zip(output.chunks_mut(len)) {
                make_ends_real(spectrum, len);
                plan.process_with_scratch(spectrum, row, &mut scratch).expect("both ends are real");
            }
            scale(output, axis.scale);
        });
    }
}

/// Drops the imaginary parts that the spectrum of `len` real samples cannot have.
pub(super) fn make_ends_real(spectrum: &mut [Complex32], len: usize) {
    spectrum[0].im = 0.0;
    if len.is_multiple_of(2) {
        spectrum[len / 2].im = 0.0;
    }
}
