//! Levels in decibels, frame by frame.

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use super::{Taper, Window};
use crate::call::{CpuFft, Done, Family, Kernels, Report};
use crate::error::{Result, at_least_one, check_len, elements, positive};
use crate::fft::{Fft, rfftfreq};
use crate::plan::{Pass, Plan, Planner};

/// -300 dB.
const MIN_POWER: f32 = 1e-30;

/// A spectrum analyser. Whatever the window, a sine of amplitude 1 at a bin's frequency reads
/// 0 dB, and so does a constant of 1. Silence reads -300 dB.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Analyser {
    frame: usize,
    hop: usize,
    window: Window,
}

impl Analyser {
    /// Frames of `frame` samples, end to end, under Hann's window.
    pub fn new(frame: usize) -> Self {
        Self { frame, hop: frame, window: Window::Hann }
    }

    /// The samples from the start of one frame to the start of the next.
    #[must_use]
    pub fn hop(self, hop: usize) -> Self {
        Self { hop, ..self }
    }

    /// The window, which is used in its periodic form.
    #[must_use]
    pub fn window(self, window: Window) -> Self {
        Self { window, ..self }
    }

    /// The number of frequency bins in each frame.
    pub fn bins(&self) -> usize {
        self.frame / 2 + 1
    }

    /// The number of whole frames in a signal. What is left over is not analysed.
    pub fn frames(&self, samples: usize) -> usize {
        samples.checked_sub(self.frame).map_or(0, |remaining| remaining / self.hop.max(1) + 1)
    }

    /// The frequency of each bin, in the unit of `sample_rate`.
    pub fn frequencies(&self, sample_rate: f64) -> Result<Vec<f32>> {
        positive("the sample rate", sample_rate)?;
        rfftfreq(self.frame, sample_rate.recip())
    }

    fn taper(&self) -> Taper {
        self.window.periodic(self.frame)
    }

    /// Checks the analyser against the signal's length, and returns the length of the output.
    fn check(&self, samples: usize) -> Result<usize> {
        at_least_one("the hop", self.hop)?;
        let frames = self.frames(elements("the input", &[samples])?);
        elements("the array of frames", &[frames, self.taper().check()?])?;
        Ok(frames * self.bins())
    }

    /// The factor that makes a constant signal's first bin equal to its amplitude.
    fn gain(&self) -> f32 {
        self.taper().unchecked_weights().into_iter().map(f64::from).sum::<f64>().recip() as f32
    }
}

fn spectrum_on_cpu(cpu_fft: &CpuFft, analyser: &Analyser, signal: &[f32], levels: &mut [f32]) {
    if levels.is_empty() {
        return;
    }
    let mut frames = vec![0.0; analyser.frames(signal.len()) * analyser.frame];
    analyser.taper().frames(signal, analyser.hop, &mut frames);
    let spectra = cpu_fft.rfft(&Fft::new(analyser.frame), &frames);
    let gain = analyser.gain();
    let level = |(nth, value): (usize, &num_complex::Complex32)| {
        let bin = nth % analyser.bins();
        let sides = if bin == 0 || 2 * bin == analyser.frame { 1.0 } else { 2.0 };
        10.0 * (value * (gain * sides)).norm_sqr().clamp(MIN_POWER, f32::INFINITY).log10()
    };
    let bins = spectra.par_iter().enumerate().zip(levels).with_min_len(1 << 12);
    bins.for_each(|(bin, to)| *to = level(bin));
}

impl Kernels {
    /// The level of each bin of each frame.
    pub async fn spectrum(&self, analyser: &Analyser, signal: &[f32]) -> Result<Done<Vec<f32>>> {
        let mut levels = bytemuck::zeroed_vec(analyser.check(signal.len())?);
        Ok(self.spectrum_into(analyser, signal, &mut levels).await?.with(levels))
    }

    /// [`Kernels::spectrum`], into the caller's slice.
    pub async fn spectrum_into(
        &self,
        analyser: &Analyser,
        signal: &[f32],
        levels: &mut [f32],
    ) -> Result<Report> {
        check_len("the output", levels.len(), analyser.check(signal.len())?)?;
        let cpu = |levels: &mut [f32]| spectrum_on_cpu(&self.cpu_fft, analyser, signal, levels);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.spectrum(analyser, input, output).await
        };
        self.call_into(Family::Signal, signal, levels, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::spectrum`].
    pub async fn spectrum(
        &self,
        analyser: &Analyser,
        signal: &Buffer<f32>,
        levels: &Buffer<f32>,
    ) -> Result<Plan> {
        let mut builder = self.unary_builder(signal, levels, analyser.check(signal.len())?)?;
        if levels.is_empty() {
            return builder.build().await;
        }
        let frames = builder.scratch(analyser.frames(signal.len()) * analyser.frame).await?;
        let spectra = builder.scratch(levels.len()).await?;
        builder.frames(&analyser.taper(), signal, analyser.hop, &frames).await?;
        builder.rfft(&Fft::new(analyser.frame), &frames, &spectra).await?;
        builder.add(
            Pass::each("decibels", include_str!("decibels.wgsl"), levels.len())
                .count("frame", analyser.frame)
                .float("gain", analyser.gain())
                .float("min_power", MIN_POWER)
                .reads("spectra", "vec2f", &spectra)
                .writes("levels", "u32", levels),
        );
        builder.build().await
    }
}
