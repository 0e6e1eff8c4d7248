//! Filters on the spectrum of an image.

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use crate::call::{CpuFft, Done, Family, Kernels, Report};
use crate::error::{Result, check_len, elements, positive, require, whole_rows};
use crate::fft::Fft;
use crate::plan::{Pass, Plan, Planner};

/// Keeps some spatial frequencies of a one-channel image, or of several in a row, such as the
/// planes of a colour picture. The image wraps at its edges.
///
/// Cutoffs are radii in cycles a pixel, so 0.5 is the finest detail along an axis. The filter is
/// ideal unless it is made [Gaussian](ImageFilter::gaussian).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ImageFilter {
    size: [usize; 2],
    above: Option<f32>,
    up_to: Option<f32>,
    is_gaussian: bool,
}

impl ImageFilter {
    /// Keeps frequencies up to `cutoff`, which blurs. `size` is the width and the height.
    pub fn low_pass(size: [usize; 2], cutoff: f32) -> Self {
        Self { size, above: None, up_to: Some(cutoff), is_gaussian: false }
    }

    /// Keeps what the low pass would remove, which is the edges.
    pub fn high_pass(size: [usize; 2], cutoff: f32) -> Self {
        Self { size, above: Some(cutoff), up_to: None, is_gaussian: false }
    }

    /// The low pass at `high`, minus the low pass at `low`.
    pub fn band_pass(size: [usize; 2], low: f32, high: f32) -> Self {
        Self { size, above: Some(low), up_to: Some(high), is_gaussian: false }
    }

    /// Makes each cutoff the standard deviation of a Gaussian, which does not ring.
    #[must_use]
    pub fn gaussian(self) -> Self {
        Self { is_gaussian: true, ..self }
    }

    fn check(&self, len: usize) -> Result<Fft> {
        let pixels = elements("the image", &self.size)?;
        require(pixels > 0, "the image's size", self.size, "at least 1 a side")?;
        whole_rows("the input", len, pixels)?;
        self.above
            .iter()
            .chain(&self.up_to)
            .try_for_each(|&cutoff| positive("a cutoff", cutoff))?;
        if let Some((low, high)) = self.above.zip(self.up_to) {
            require(low < high, "the band", [low, high], "rising")?;
        }
        Ok(Fft::grid(self.size[1], self.size[0]))
    }

    /// The gain of each bin. Both backends use this table, so they agree on which side of an ideal
    /// cutoff a bin lies.
    fn gains(&self) -> Vec<f32> {
        let ([width, height], bins) = (self.size, self.size[0] / 2 + 1);
        let gain = |nth: usize| {
            let (x, y) = (nth % bins, (nth / bins).min(height - nth / bins));
            let radius = (x as f64 / width as f64).hypot(y as f64 / height as f64);
            let low_pass = |cutoff: f32| match self.is_gaussian {
                true => (-0.5 * (radius / f64::from(cutoff)).powi(2)).exp(),
                false => f64::from(radius as f32 <= cutoff),
            };
            (self.up_to.map_or(1.0, low_pass) - self.above.map_or(0.0, low_pass)) as f32
        };
        (0..bins * height).into_par_iter().with_min_len(1 << 12).map(gain).collect()
    }
}

fn filter_on_cpu(
    cpu_fft: &CpuFft,
    filter: &ImageFilter,
    fft: &Fft,
    images: &[f32],
    output: &mut [f32],
) {
    if images.is_empty() {
        return;
    }
    let mut spectra = cpu_fft.rfft(fft, images);
    spectra.iter_mut().zip(filter.gains().iter().cycle()).for_each(|(bin, gain)| *bin *= gain);
    cpu_fft.irfft(fft, &spectra, output);
}

impl Kernels {
    /// The filtered images.
    pub async fn filter(&self, filter: &ImageFilter, images: &[f32]) -> Result<Done<Vec<f32>>> {
        let mut output = bytemuck::zeroed_vec(images.len());
        Ok(self.filter_into(filter, images, &mut output).await?.with(output))
    }

    /// [`Kernels::filter`], into the caller's slice.
    pub async fn filter_into(
        &self,
        filter: &ImageFilter,
        images: &[f32],
        output: &mut [f32],
    ) -> Result<Report> {
        check_len("the output", output.len(), images.len())?;
        let fft = filter.check(images.len())?;
        let cpu = |output: &mut [f32]| filter_on_cpu(&self.cpu_fft, filter, &fft, images, output);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.filter(filter, input, output).await
        };
        let pixels = filter.size[0] * filter.size[1];
        self.call_batch(Family::Signal, [pixels; 2], images, output, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::filter`].
    pub async fn filter(
        &self,
        filter: &ImageFilter,
        images: &Buffer<f32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        let (fft, [width, height]) = (filter.check(images.len())?, filter.size);
        let mut builder = self.unary_builder(images, output, images.len())?;
        if images.is_empty() {
            return builder.build().await;
        }
        let spectra = builder.scratch(images.len() / (width * height) * fft.real_bins()).await?;
        let [above, up_to] =
            [filter.above, filter.up_to].map(|f| f.map_or(0, f32::to_bits) as usize);
        let key = [width, height, above, up_to, filter.is_gaussian.into()];
        let gains = self.table("a filter", &key, || filter.gains()).await?;
        builder.rfft(&fft, images, &spectra).await?;
        builder.add(
            Pass::each(
                "filter",
                "fn each(i: u32) { spectra[i] *= gains[i % params.bins]; }",
                spectra.len(),
            )
            .count("bins", gains.len())
            .reads("gains", "f32", &gains)
            .writes("spectra", "vec2f", &spectra),
        );
        builder.irfft(&fft, &spectra, output).await?;
        builder.build().await
    }
}
