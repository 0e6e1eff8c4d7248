//! Each operation, with the shapes that NumPy's function of that name takes and gives.

use anyhow::ensure;
use clap::ValueEnum;
use gigaplate_kernels::fft::{Fft, Norm};
use gigaplate_kernels::histogram::Bins;
use gigaplate_kernels::matmul::Matmul;
use gigaplate_kernels::signal::{Analyser, Extent, Window};
use gigaplate_kernels::{Done, Kernels, Report};

use crate::array::{Array, Values};

/// The most points that `--n` may pad to, in all.
const MAX_PADDED: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Operation {
    Fft,
    Ifft,
    Rfft,
    Irfft,
    Fft2,
    Ifft2,
    Rfft2,
    Irfft2,
    Matmul,
    Histogram,
    Window,
    Spectrum,
    Convolve,
}

#[derive(Clone, Copy, ValueEnum)]
enum NormName {
    Backward,
    Ortho,
    Forward,
}

#[derive(Clone, Copy, ValueEnum)]
enum WindowName {
    Boxcar,
    Hann,
    Hamming,
    Blackman,
    Flattop,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Full,
    Same,
    Valid,
}

#[derive(clap::Args)]
pub struct Settings {
    /// The length of a transform's last axis, or of a spectrum's frames
    #[arg(long)]
    n: Option<usize>,
    #[arg(long, default_value = "backward")]
    norm: NormName,
    /// Of a histogram
    #[arg(long, default_value = "10")]
    bins: usize,
    /// A histogram's first edge [default: the least value]
    #[arg(long, allow_hyphen_values = true)]
    min: Option<f64>,
    /// A histogram's last edge [default: the greatest value]
    #[arg(long, allow_hyphen_values = true)]
    max: Option<f64>,
    #[arg(long, default_value = "hann")]
    window: WindowName,
    /// Apply the window in its symmetric form
    #[arg(long)]
    symmetric: bool,
    /// From one frame of a spectrum to the next [default: a frame]
    #[arg(long)]
    hop: Option<usize>,
    /// Of a convolution
    #[arg(long, default_value = "full")]
    mode: Mode,
}

impl Settings {
    fn window(&self) -> Window {
        use Window::{Blackman, FlatTop, Hamming, Hann, Rectangular};
        [Rectangular, Hann, Hamming, Blackman, FlatTop][self.window as usize]
    }
}

type Outcome = anyhow::Result<(Array, Report)>;

fn outcome<T>(shape: [&[usize]; 2], values: impl FnOnce(T) -> Values, done: Done<T>) -> Outcome {
    Ok((Array { shape: shape.concat(), values: values(done.value) }, done.report))
}

/// Cuts each row short, or pads it with zeros.
fn resize_rows<T: Copy + Default>(values: &[T], row: usize, len: usize) -> anyhow::Result<Vec<T>> {
    ensure!(row > 0, "its last axis is empty");
    ensure!(
        len <= row || (values.len() / row).saturating_mul(len) <= MAX_PADDED,
        "--n is too large"
    );
    let resized =
        |row: &[T]| (0..len).map(|at| row.get(at).copied().unwrap_or_default()).collect::<Vec<_>>();
    Ok(values.chunks(row).flat_map(resized).collect())
}

impl Operation {
    pub fn inputs(self) -> usize {
        if matches!(self, Self::Matmul | Self::Convolve) { 2 } else { 1 }
    }

    pub async fn run(self, kernels: &Kernels, inputs: &[Array], settings: &Settings) -> Outcome {
        let input = &inputs[0];
        match self {
            Self::Matmul => matmul(kernels, input, &inputs[1]).await,
            Self::Histogram => histogram(kernels, input.real()?, settings).await,
            Self::Window => {
                let ((_, [len]), window) = (input.axes()?, settings.window());
                let taper =
                    if settings.symmetric { window.symmetric(len) } else { window.periodic(len) };
                outcome(
                    [&input.shape, &[]],
                    Values::Real,
                    kernels.window(&taper, input.real()?).await?,
                )
            }
            Self::Spectrum => {
                ensure!(
                    input.shape.len() == 1,
                    "a signal has one axis, and this has {}",
                    input.shape.len()
                );
                let (signal, frame) = (input.real()?, settings.n.unwrap_or(input.shape[0]));
                let analyser = Analyser::new(frame)
                    .hop(settings.hop.unwrap_or(frame))
                    .window(settings.window());
                let shape = [analyser.frames(signal.len()), analyser.bins()];
                outcome([&shape, &[]], Values::Real, kernels.spectrum(&analyser, signal).await?)
            }
            Self::Convolve => {
                ensure!(
                    inputs.iter().all(|input| input.shape.len() == 1),
                    "each must have one axis"
                );
                let extent = [Extent::Full, Extent::Same, Extent::Valid][settings.mode as usize];
                let done = kernels.convolve(extent, input.real()?, inputs[1].real()?).await?;
                outcome([&[done.value.len()], &[]], Values::Real, done)
            }
            _ => self.transform(kernels, input, settings).await,
        }
    }

    async fn transform(self, kernels: &Kernels, input: &Array, settings: &Settings) -> Outcome {
        let (before, [last]) = input.axes()?;
        let is_grid = matches!(self, Self::Fft2 | Self::Ifft2 | Self::Rfft2 | Self::Irfft2);
        let rows = if is_grid { input.axes::<2>()?.1[0] } else { 1 };
        let from_half = matches!(self, Self::Irfft | Self::Irfft2);
        let n = settings.n.unwrap_or(if from_half { 2 * last.saturating_sub(1) } else { last });
        let norm = [Norm::Backward, Norm::Ortho, Norm::Forward][settings.norm as usize];
        let (fft, bins) = (Fft::grid(rows, n).norm(norm), n / 2 + 1);
        match self {
            Self::Rfft | Self::Rfft2 => outcome(
                [before, &[bins]],
                Values::Complex,
                kernels.rfft(&fft, &resize_rows(input.real()?, last, n)?).await?,
            ),
            Self::Irfft | Self::Irfft2 => outcome(
                [before, &[n]],
                Values::Real,
                kernels.irfft(&fft, &resize_rows(&input.complex()?, last, bins)?).await?,
            ),
            Self::Ifft | Self::Ifft2 => outcome(
                [before, &[n]],
                Values::Complex,
                kernels.ifft(&fft, &resize_rows(&input.complex()?, last, n)?).await?,
            ),
            _ => outcome(
                [before, &[n]],
                Values::Complex,
                kernels.fft(&fft, &resize_rows(&input.complex()?, last, n)?).await?,
            ),
        }
    }
}

/// B is one matrix for all of A's, or has a batch of the same shape.
async fn matmul(kernels: &Kernels, a: &Array, b: &Array) -> Outcome {
    let ((batch, [m, k]), (b_batch, [b_rows, n])) = (a.axes()?, b.axes()?);
    let fits = k == b_rows && (b_batch.is_empty() || batch == b_batch);
    ensure!(fits, "shapes {:?} and {:?} cannot be multiplied", a.shape, b.shape);
    let count = batch.iter().fold(1_usize, |count, &side| count.saturating_mul(side));
    let shape = match b_batch {
        [] => Matmul::new(count.saturating_mul(m), n, k),
        _ => Matmul::new(m, n, k).batch(count),
    };
    outcome([batch, &[m, n]], Values::Real, kernels.matmul(&shape, a.real()?, b.real()?).await?)
}

async fn histogram(kernels: &Kernels, values: &[f32], settings: &Settings) -> Outcome {
    let present = || values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value));
    let min = settings.min.or_else(|| present().reduce(f64::min)).unwrap_or(0.0);
    let max = settings.max.or_else(|| present().reduce(f64::max)).unwrap_or(1.0);
    let margin = if min == max { 0.5 } else { 0.0 };
    let done = kernels
        .histogram(&Bins::linear(settings.bins, min - margin, max + margin)?, values)
        .await?;
    outcome(
        [&[settings.bins], &[]],
        |counts: Vec<u32>| Values::Counts(counts.into_iter().map(i64::from).collect()),
        done,
    )
}
