//! Linear convolution, as the product of two padded spectra.

use std::ops::Range;

use gigaplate_runtime::Buffer;

use crate::call::{CpuFft, Done, Family, GpuCall, Kernels};
use crate::error::{Error, Result, check_len, elements};
use crate::fft::{Fft, padded_len};
use crate::plan::{Plan, Planner};

/// How much of a convolution to keep: the `mode` of NumPy's `convolve`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Wherever the two overlap at all.
    Full,
    /// The middle, as long as the longer.
    Same,
    /// Where the shorter lies wholly within the longer.
    Valid,
}

impl Extent {
    /// The length of the convolution of arrays of these lengths.
    pub fn output_len(self, a: usize, b: usize) -> Result<usize> {
        Ok(self.layout(a, b)?.1.len())
    }

    /// The length of the transforms, and the part of their result to keep.
    fn layout(self, a: usize, b: usize) -> Result<(usize, Range<usize>)> {
        let (short, long) = (a.min(b), a.max(b));
        if short == 0 {
            return Err(Error::Empty("an array to convolve"));
        }
        let full = elements("the convolution", &[long.saturating_add(short - 1)])?;
        let kept = match self {
            Self::Full => 0..full,
            Self::Same => (short - 1) / 2..(short - 1) / 2 + long,
            Self::Valid => short - 1..long,
        };
        Ok((padded_len(full), kept))
    }
}

/// The circular convolution of `a` and `b`, each padded with zeros to the length `padded`.
fn convolve_on_cpu(cpu_fft: &CpuFft, padded: usize, a: &[f32], b: &[f32]) -> Vec<f32> {
    let fft = Fft::new(padded);
    let spectrum =
        |signal: &[f32]| cpu_fft.rfft(&fft, &[signal, &vec![0.0; padded - signal.len()]].concat());
    let (a, b) = rayon::join(|| spectrum(a), || spectrum(b));
    let product: Vec<_> = a.iter().zip(b).map(|(a, b)| a * b).collect();
    let mut whole = vec![0.0; padded];
    cpu_fft.irfft(&fft, &product, &mut whole);
    whole
}

impl Kernels {
    /// The convolution of `a` and `b`. Its rounding is relative to the whole result, and one NaN
    /// spreads through all of it.
    pub async fn convolve(&self, extent: Extent, a: &[f32], b: &[f32]) -> Result<Done<Vec<f32>>> {
        let (padded, kept) = extent.layout(a.len(), b.len())?;
        let cpu = || Ok(convolve_on_cpu(&self.cpu_fft, padded, a, b)[kept.clone()].to_vec());
        let gpu = async |call: &mut GpuCall| {
            let (a, b) = (call.input(a).await?, call.input(b).await?);
            let output = call.output(kept.len()).await?;
            call.run(call.planner().convolve(extent, &a, &b, &output).await?).await?;
            call.read(&output).await
        };
        self.call(Family::Signal, &[a.len() + b.len()], cpu, gpu).await
    }
}

impl Planner {
    /// Plans [`Kernels::convolve`].
    pub async fn convolve(
        &self,
        extent: Extent,
        a: &Buffer<f32>,
        b: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        let (len, kept) = extent.layout(a.len(), b.len())?;
        check_len("the output", output.len(), kept.len())?;
        let mut builder = self.builder(&[a.cast(), b.cast()], &[("the output", output.cast())])?;
        let (fft, padded) = (Fft::new(len), builder.scratch(len).await?);
        let spectra =
            [builder.scratch(fft.real_bins()).await?, builder.scratch(fft.real_bins()).await?];
        for (signal, spectrum) in [a, b].into_iter().zip(&spectra) {
            builder.copy(signal, 0, &padded);
            builder.rfft(&fft, &padded, spectrum).await?;
        }
        builder.multiply_spectra(&spectra[0], &spectra[1]);
        builder.irfft(&fft, &spectra[0], &padded).await?;
        builder.copy(&padded, kept.start, output);
        builder.build().await
    }
}
