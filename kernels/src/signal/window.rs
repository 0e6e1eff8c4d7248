//! Windows, with SciPy's values.

use std::f64::consts::TAU;

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use crate::call::{Done, Family, Kernels, Report};
use crate::error::{Result, at_least_one, check_len, elements, whole_rows};
use crate::plan::{Pass, Plan, PlanBuilder, Planner};

/// The shape of a window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Window {
    /// All ones: the narrowest peaks, and the most leakage.
    Rectangular,
    /// A good choice for most signals.
    Hann,
    /// The nearest side lobe is lower than Hann's, and the far ones higher.
    Hamming,
    /// Little leakage, and wider peaks.
    Blackman,
    /// Reads a tone's level to 0.01 dB wherever it falls between bins.
    FlatTop,
}

impl Window {
    /// `len` weights that end as they start, as for designing a filter.
    pub fn symmetric(self, len: usize) -> Taper {
        Taper { window: self, len, period: len.saturating_sub(1) }
    }

    /// `len` weights that repeat seamlessly, as for a spectrum.
    pub fn periodic(self, len: usize) -> Taper {
        Taper { window: self, len, period: len }
    }

    /// The weight of each harmonic, with alternating signs.
    fn cosines(self) -> &'static [f64] {
        match self {
            Self::Rectangular => &[1.0],
            Self::Hann => &[0.5, -0.5],
            Self::Hamming => &[0.54, -0.46],
            Self::Blackman => &[0.42, -0.5, 0.08],
            Self::FlatTop => &[0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368],
        }
    }
}

/// A window of some length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Taper {
    window: Window,
    len: usize,
    period: usize,
}

impl Taper {
    /// Its weights.
    pub fn weights(&self) -> Result<Vec<f32>> {
        self.check()?;
        Ok(self.unchecked_weights())
    }

    pub(super) fn unchecked_weights(&self) -> Vec<f32> {
        if self.len == 1 {
            return vec![1.0];
        }
        let weight = |nth: usize| {
            let angle = TAU * nth as f64 / self.period as f64;
            let terms = (0..).zip(self.window.cosines());
            terms.map(|(k, weight)| weight * (f64::from(k) * angle).cos()).sum::<f64>() as f32
        };
        (0..self.len).map(weight).collect()
    }

    pub(super) fn check(&self) -> Result<usize> {
        at_least_one("the length of a window", self.len)?;
        elements("a window", &[self.len])
    }

    /// Fills `frames` with frames that start `hop` apart, each times the weights.
    pub(super) fn frames(&self, signal: &[f32], hop: usize, frames: &mut [f32]) {
        if !frames.is_empty() {
            let (weights, min_frames) =
                (self.unchecked_weights(), (1_usize << 14).div_ceil(self.len));
            frames.par_chunks_mut(self.len).enumerate().with_min_len(min_frames).for_each(
                |(nth, frame)| {
                    for (out, (sample, weight)) in
                        frame.iter_mut().zip(signal[nth * hop..].iter().zip(&weights))
                    {
                        *out = sample * weight;
                    }
                },
            );
        }
    }
}

impl PlanBuilder<'_> {
    pub(super) async fn frames(
        &mut self,
        taper: &Taper,
        signal: &Buffer<f32>,
        hop: usize,
        frames: &Buffer<f32>,
    ) -> Result<()> {
        let wgsl = "fn each(i: u32) {
            frames[i] = signal[i / params.len * params.hop + i % params.len] * weights[i % params.len];
        }";
        let key = [taper.window as usize, taper.len, taper.period];
        let weights = self.planner.table("a window", &key, || taper.unchecked_weights()).await?;
        let pass =
            Pass::each("window", wgsl, frames.len()).count("len", taper.len).count("hop", hop);
        let pass = pass.reads("signal", "f32", signal).reads("weights", "f32", &weights);
        self.add(pass.writes("frames", "f32", frames));
        Ok(())
    }
}

impl Kernels {
    /// Multiplies each frame of `frames` by the window.
    pub async fn window(&self, taper: &Taper, frames: &[f32]) -> Result<Done<Vec<f32>>> {
        let mut output = bytemuck::zeroed_vec(frames.len());
        Ok(self.window_into(taper, frames, &mut output).await?.with(output))
    }

    /// [`Kernels::window`], into the caller's slice.
    pub async fn window_into(
        &self,
        taper: &Taper,
        frames: &[f32],
        output: &mut [f32],
    ) -> Result<Report> {
        check_len("the output", output.len(), frames.len())?;
        whole_rows("the input", frames.len(), taper.check()?)?;
        let cpu = |output: &mut [f32]| taper.frames(frames, taper.len, output);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.window(taper, input, output).await
        };
        self.call_batch(Family::Signal, [taper.len; 2], frames, output, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::window`].
    pub async fn window(
        &self,
        taper: &Taper,
        frames: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        whole_rows("the input", frames.len(), taper.check()?)?;
        let mut builder = self.unary_builder(frames, output, frames.len())?;
        if !frames.is_empty() {
            builder.frames(taper, frames, taper.len, output).await?;
        }
        builder.build().await
    }
}
