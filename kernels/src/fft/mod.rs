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

use rustfft::FftDirection as Direction;

pub(crate) use self::factors::padded_len;
pub use self::frequencies::{fftfreq, fftshift, fftshift2, ifftshift, ifftshift2, rfftfreq};
use crate::error::{check_len, elements, require, whole_rows};
use crate::{Buffer, Complex32, Done, Family, Kernels, Plan, Planner, Result};

/// Which way is divided by the number of points, under NumPy's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Each, by the square root.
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

    /// The length of the output, where each transform takes `taken` elements and gives `given`.
    fn output_len(&self, input: usize, taken: usize, given: usize) -> Result<usize> {
        let points = elements("a transform", &[self.rows, self.columns])?;
        require(points > 0, "the number of points of a transform", points, "at least 1")?;
        elements("the output", &[whole_rows("the input", input, taken)?, given])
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
        let shape = (input, fft.output_len(input.len(), fft.points(), fft.real_bins())?);
        let cpu = || self.cpu_fft.rfft(fft, input);
        self.map(Family::Fft, shape, cpu, async |p, i, o| p.rfft(fft, i, o).await).await
    }

    /// The inverse of [`Kernels::rfft`], to the length that `fft` gives. The imaginary parts at
    /// zero frequency and at Nyquist's are ignored.
    pub async fn irfft(&self, fft: &Fft, input: &[Complex32]) -> Result<Done<Vec<f32>>> {
        let shape = (input, fft.output_len(input.len(), fft.real_bins(), fft.points())?);
        let cpu = || self.cpu_fft.irfft(fft, input.to_vec());
        self.map(Family::Fft, shape, cpu, async |p, i, o| p.irfft(fft, i, o).await).await
    }

    async fn complex_fft(
        &self,
        fft: &Fft,
        way: Direction,
        input: &[Complex32],
    ) -> Result<Done<Vec<Complex32>>> {
        let shape = (input, fft.output_len(input.len(), fft.points(), fft.points())?);
        let cpu = || self.cpu_fft.fft(fft, way, input);
        self.map(Family::Fft, shape, cpu, async |p, i, o| p.complex_fft(fft, way, i, o).await).await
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
        check_len("the output", output.len(), len)?;
        let mut draft = self.draft_map(input, output)?;
        draft.rfft(fft, input, output).await?;
        draft.finish().await
    }

    /// Plans [`Kernels::irfft`].
    pub async fn irfft(
        &self,
        fft: &Fft,
        input: &Buffer<Complex32>,
        output: &Buffer<f32>,
    ) -> Result<Plan> {
        let len = fft.output_len(input.len(), fft.real_bins(), fft.points())?;
        check_len("the output", output.len(), len)?;
        let mut draft = self.draft_map(input, output)?;
        draft.irfft(fft, input, output).await?;
        draft.finish().await
    }

    async fn complex_fft(
        &self,
        fft: &Fft,
        direction: Direction,
        input: &Buffer<Complex32>,
        output: &Buffer<Complex32>,
    ) -> Result<Plan> {
        let len = fft.output_len(input.len(), fft.points(), fft.points())?;
        check_len("the output", output.len(), len)?;
        let mut draft = self.draft_map(input, output)?;
        draft.fft(fft, direction, input, output).await?;
        draft.finish().await
    }
}
