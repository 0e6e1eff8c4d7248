//! Fourier transforms of any length, in one or two dimensions, as `numpy.fft` defines them.
//!
//! An input that holds several transforms' worth, one after another, is a batch. Lengths with no
//! prime factor above 13 are the fastest.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::fft::{Fft, rfftfreq};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! let tone: Vec<f32> = (0..101).map(|i| (i as f32 * 7.0 / 101.0 * std::f32::consts::TAU).cos()).collect();
//! let fft = Fft::new(tone.len());
//! let spectrum = kernels.rfft(&fft, &tone).await?.value;
//! assert!((spectrum[7].re - 50.5).abs() < 1e-3);
//! assert_eq!(rfftfreq(101, 1.0 / 101.0)?[7], 7.0);
//! let again = kernels.irfft(&fft, &spectrum).await?.value;
//! assert!((again[100] - tone[100]).abs() < 1e-5);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod block;
mod bluestein;
mod butterfly;
mod cpu;
mod factors;
mod frequencies;
mod gpu;
mod real;
mod roots;
mod stockham;

use gigaplate_runtime::Buffer;
use num_complex::Complex32;
use rustfft::FftDirection as Direction;

pub(crate) use self::factors::padded_len;
pub use self::frequencies::{fftfreq, fftshift, fftshift2, ifftshift, ifftshift2, rfftfreq};
use crate::call::{Done, Family, Kernels};
use crate::error::{Result, at_least_one, elements, whole_rows};
use crate::plan::{Plan, Planner};

/// Which direction of transform is divided by the number of points, under NumPy's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by its square root.
    Ortho,
    /// The forward transform.
    Forward,
}

/// The shape of a transform. For a real one that is the shape of the real array, whose spectrum
/// has `columns / 2 + 1` bins to a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fft {
    rows: usize,
    columns: usize,
    norm: Norm,
}

impl Fft {
    /// Over `len` points.
    pub fn new(len: usize) -> Self {
        Self::grid(1, len)
    }

    /// Over both axes of a grid, as `fft2`.
    pub fn grid(rows: usize, columns: usize) -> Self {
        Self { rows, columns, norm: Norm::default() }
    }

    /// Sets the scaling.
    #[must_use]
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// The length of one real transform's spectrum.
    pub fn real_bins(&self) -> usize {
        self.rows.saturating_mul(self.row_bins())
    }

    fn row_bins(&self) -> usize {
        self.columns / 2 + 1
    }

    fn points(&self) -> usize {
        self.rows.saturating_mul(self.columns)
    }

    /// Checks the input's length, and returns the output's. Each transform of the batch reads
    /// `input_points` elements and writes `output_points`.
    fn output_len(&self, input: usize, input_points: usize, output_points: usize) -> Result<usize> {
        let points = elements("a transform", &[self.rows, self.columns])?;
        at_least_one("the number of points of a transform", points)?;
        elements("the output", &[whole_rows("the input", input, input_points)?, output_points])
    }

    fn scale(&self, direction: Direction) -> f32 {
        let points = self.points() as f64;
        match (self.norm, direction) {
            (Norm::Ortho, _) => points.sqrt().recip() as f32,
            (Norm::Backward, Direction::Inverse) | (Norm::Forward, Direction::Forward) => {
                points.recip() as f32
            }
            _ => 1.0,
        }
    }
}

impl Kernels {
    /// The forward transform.
    pub async fn fft(&self, fft: &Fft, input: &[Complex32]) -> Result<Done<Vec<Complex32>>> {
        self.complex_fft(fft, Direction::Forward, input).await
    }

    /// The inverse transform.
    pub async fn ifft(&self, fft: &Fft, input: &[Complex32]) -> Result<Done<Vec<Complex32>>> {
        self.complex_fft(fft, Direction::Inverse, input).await
    }

    /// The forward transform of real input, without the negative frequencies of its rows.
    pub async fn rfft(&self, fft: &Fft, input: &[f32]) -> Result<Done<Vec<Complex32>>> {
        let len = fft.output_len(input.len(), fft.points(), fft.real_bins())?;
        let cpu = || self.cpu_fft.rfft(fft, input);
        let plan =
            async |planner: &Planner, input: &_, output: &_| planner.rfft(fft, input, output).await;
        self.call_unary(Family::Fft, input, len, cpu, plan).await
    }

    /// The inverse of [`Kernels::rfft`], to the length that `fft` gives. The imaginary parts at
    /// zero frequency and at Nyquist's are ignored.
    pub async fn irfft(&self, fft: &Fft, input: &[Complex32]) -> Result<Done<Vec<f32>>> {
        let len = fft.output_len(input.len(), fft.real_bins(), fft.points())?;
        let cpu = || self.cpu_fft.irfft(fft, input.to_vec());
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.irfft(fft, input, output).await
        };
        self.call_unary(Family::Fft, input, len, cpu, plan).await
    }

    async fn complex_fft(
        &self,
        fft: &Fft,
        direction: Direction,
        input: &[Complex32],
    ) -> Result<Done<Vec<Complex32>>> {
        let len = fft.output_len(input.len(), fft.points(), fft.points())?;
        let cpu = || self.cpu_fft.fft(fft, direction, input);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.complex_fft(fft, direction, input, output).await
        };
        self.call_unary(Family::Fft, input, len, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::fft`]. No transform changes its input.
    pub async fn fft(
        &self,
        fft: &Fft,
        input: &Buffer<Complex32>,
        output: &Buffer<Complex32>,
    ) -> Result<Plan> {
        self.complex_fft(fft, Direction::Forward, input, output).await
    }

    /// Plans [`Kernels::ifft`].
    pub async fn ifft(
        &self,
        fft: &Fft,
        input: &Buffer<Complex32>,
        output: &Buffer<Complex32>,
    ) -> Result<Plan> {
        self.complex_fft(fft, Direction::Inverse, input, output).await
    }

    /// Plans [`Kernels::rfft`].
    pub async fn rfft(
        &self,
        fft: &Fft,
        input: &Buffer<f32>,
        output: &Buffer<Complex32>,
    ) -> Result<Plan> {
        let len = fft.output_len(input.len(), fft.points(), fft.real_bins())?;
        let mut builder = self.unary_builder(input, output, len)?;
        builder.rfft(fft, input, output).await?;
        builder.build().await
    }

    /// Plans [`Kernels::irfft`].
    pub async fn irfft(
        &self,
        fft: &Fft,
        input: &Buffer<Complex32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        let len = fft.output_len(input.len(), fft.real_bins(), fft.points())?;
        let mut builder = self.unary_builder(input, output, len)?;
        builder.irfft(fft, input, output).await?;
        builder.build().await
    }

    async fn complex_fft(
        &self,
        fft: &Fft,
        direction: Direction,
        input: &Buffer<Complex32>,
        output: &Buffer<Complex32>,
    ) -> Result<Plan> {
        let len = fft.output_len(input.len(), fft.points(), fft.points())?;
        let mut builder = self.unary_builder(input, output, len)?;
        builder.fft(fft, direction, input, output).await?;
        builder.build().await
    }
}
