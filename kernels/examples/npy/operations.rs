//! Each operation, with the shapes that the function of that name in NumPy or SciPy takes and gives.

use anyhow::{Context as _, ensure};
use clap::ValueEnum;
use gigaplate_kernels::fft::{self, Norm, Type};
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
    Fftn,
    Ifftn,
    Rfftn,
    Irfftn,
    Dctn,
    Idctn,
    Dstn,
    Idstn,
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
    /// Of a transform [default: the last, the last two, or all, as in NumPy]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    axes: Option<Vec<isize>>,
    /// Of a cosine or sine transform
    #[arg(long = "type", default_value = "2", value_parser = clap::value_parser!(u8).range(2..=3))]
    kind: u8,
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
    ensure!(row > 0, "an axis of the transform is empty");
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

    /// The axes that a transform runs along.
    fn axes(self, input: &Array, settings: &Settings) -> anyhow::Result<Vec<usize>> {
        let dimensions = input.shape.len();
        let last = |count: usize| (dimensions - count..dimensions).collect();
        let from_either_end = |&axis: &isize| {
            let index = (if axis < 0 { dimensions } else { 0 }).checked_add_signed(axis);
            index
                .filter(|&index| index < dimensions)
                .with_context(|| format!("it has no axis {axis}"))
        };
        match (self, &settings.axes) {
            (Self::Fft | Self::Ifft | Self::Rfft | Self::Irfft, None) => {
                input.axes::<1>().map(|_| last(1))
            }
            (Self::Fft2 | Self::Ifft2 | Self::Rfft2 | Self::Irfft2, None) => {
                input.axes::<2>().map(|_| last(2))
            }
            (_, None) => input.axes::<1>().map(|_| last(dimensions)),
            (_, Some(axes)) => axes.iter().map(from_either_end).collect(),
        }
    }

    async fn transform(self, kernels: &Kernels, input: &Array, settings: &Settings) -> Outcome {
        use Operation::*;
        let axes = self.axes(input, settings)?;
        let last = *axes.last().context("--axes is empty")?;
        let (len, inner) = (input.shape[last], input.shape[last + 1..].iter().product::<usize>());
        let from_half = matches!(self, Irfft | Irfft2 | Irfftn);
        let n = settings.n.unwrap_or(if from_half { 2 * len.saturating_sub(1) } else { len });
        let with_last = |len| [&input.shape[..last], &[len], &input.shape[last + 1..]].concat();
        let (shape, bins) = (with_last(n), n / 2 + 1);

        // The axes before the first that is transformed make a batch.
        let first = axes.iter().fold(last, |first, &axis| first.min(axis));
        let axes: Vec<_> = axes.iter().map(|axis| axis - first).collect();
        let norm = [Norm::Backward, Norm::Ortho, Norm::Forward][settings.norm as usize];
        let fft = &fft::Fft::shape(&shape[first..]).axes(&axes).norm(norm);
        let kind = if settings.kind == 2 { Type::Two } else { Type::Three };

        let (row, resized) = (len * inner, inner.saturating_mul(if from_half { bins } else { n }));
        let real = || resize_rows(input.real()?, row, resized);
        let complex = || resize_rows(&input.complex()?, row, resized);
        let to_real = |done| outcome([&shape, &[]], Values::Real, done);
        let to_complex = |shape: &[_], done| outcome([shape, &[]], Values::Complex, done);
        match self {
            Rfft | Rfft2 | Rfftn => {
                to_complex(&with_last(bins), kernels.rfft(fft, &real()?).await?)
            }
            Irfft | Irfft2 | Irfftn => to_real(kernels.irfft(fft, &complex()?).await?),
            Ifft | Ifft2 | Ifftn => to_complex(&shape, kernels.ifft(fft, &complex()?).await?),
            Dctn => to_real(kernels.dct(fft, kind, &real()?).await?),
            Idctn => to_real(kernels.idct(fft, kind, &real()?).await?),
            Dstn => to_real(kernels.dst(fft, kind, &real()?).await?),
            Idstn => to_real(kernels.idst(fft, kind, &real()?).await?),
            _ => to_complex(&shape, kernels.fft(fft, &complex()?).await?),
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
