//! How large the patches of a picture are, from its autocorrelation by the 2-D FFT.

use gigaplate_kernels::binning::Binning;
use gigaplate_kernels::fft::Fft;
use gigaplate_kernels::{Complex32, Kernels};

use super::{Picture, Simulation};
use crate::common::error::{Result, from_kernels};
use crate::pictures::View;

/// The side of the square that is measured. With a margin of a third, the FFT is 1,024 a side.
const WINDOW: u32 = 768;

/// The spatial autocorrelation of a picture's colours.
///
/// These are floats, so they are no part of the statistics or of the hash.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Patches {
    /// The correlation of their colours at each whole distance, from 1 at a distance of 0. It is
    /// empty for a picture of one colour.
    pub correlation: Vec<f32>,
    /// The distance at which it has fallen to 1/e, if it does.
    pub size: Option<f32>,
}

impl Simulation {
    /// Measures `view` in the middle 768×768 positions, at distances of up to a third of that.
    pub async fn patches(&mut self, view: View) -> Result<Patches> {
        let [columns, rows] = [self.world.width, self.world.height].map(|side| {
            let first = side.saturating_sub(WINDOW) / 2;
            first..first + side.min(WINDOW)
        });
        let picture = self.picture_of(view, columns, rows, 1).await?;
        let correlation = correlation(&picture).await.map_err(from_kernels)?;
        let threshold = (-1.0_f32).exp();
        let size = (0_u16..).zip(correlation.windows(2)).find(|(_, pair)| pair[1] < threshold);
        let size =
            size.map(|(near, pair)| f32::from(near) + (pair[0] - threshold) / (pair[0] - pair[1]));
        Ok(Patches { correlation, size })
    }
}

async fn correlation(picture: &Picture) -> gigaplate_kernels::Result<Vec<f32>> {
    let [width, height] = [picture.size.width(), picture.size.height()].map(|side| side as usize);
    // Zero padding keeps the circular correlation from wrapping round.
    let reach = width.max(height) / 3;
    let [columns, rows] = [width, height].map(|side| side + reach.min(side));
    let (kernels, fft) = (Kernels::cpu(), Fft::grid(rows, columns));

    let mut power = vec![Complex32::ZERO; fft.real_bins()];
    for channel in 0..3 {
        let levels = || picture.rgba[channel..].iter().step_by(4).map(|&level| f64::from(level));
        let (mean, mut plane) =
            (levels().sum::<f64>() / (width * height) as f64, vec![0.0; rows * columns]);
        for (nth, level) in levels().enumerate() {
            plane[nth / width * columns + nth % width] = (level - mean) as f32;
        }
        let spectrum = kernels.rfft(&fft, &plane).await?.value;
        power.iter_mut().zip(spectrum).for_each(|(power, bin)| power.re += bin.norm_sqr());
    }
    let products = kernels.irfft(&fft, &power).await?.value;

    // Averages over rings of equal distance, weighting each offset by its pairs of positions.
    let offset = |nth: usize| {
        let [x, y] =
            [(nth % columns, columns), (nth / columns, rows)].map(|(at, side)| at.min(side - at));
        let pairs = width.saturating_sub(x) * height.saturating_sub(y);
        ((x as f32).hypot(y as f32).round() as u32, pairs as f32)
    };
    let (distances, pairs): (Vec<_>, Vec<_>) = (0..products.len()).map(offset).unzip();
    let rings = Binning::new(reach + 1);
    let products = kernels.binning(&rings, &distances, &products).await?.value;
    let pairs = kernels.binning(&rings, &distances, &pairs).await?.value;
    let variance = products[0].sum / pairs[0].sum;
    let correlation =
        products.iter().zip(pairs).map(|(products, pairs)| products.sum / pairs.sum / variance);
    Ok(correlation.take_while(|_| variance > 0.0).collect())
}
